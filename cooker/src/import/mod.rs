//! Reading sources into descriptions.
