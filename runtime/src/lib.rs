//! Memory-mapped collision packs: exact queries and generation-checked bodies.

mod kernel;
