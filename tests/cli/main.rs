//! End-to-end tests, through the `hullpack` binary.

mod cache;
mod cook;
mod keys;
mod level;
mod limits;
mod manual;
mod outputs;
mod read;
mod sandbox;
mod shapes_json;
mod watch;
