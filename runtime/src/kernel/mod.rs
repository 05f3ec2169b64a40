//! Exact tests between two simple shapes.
