//! Queries on shapes.
