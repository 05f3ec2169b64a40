//! End-to-end tests, through the `hullpack` binary.

mod cache;
mod cook;
mod gates;
mod keys;
mod kit;
mod level;
mod limits;
mod manual;
mod motion;
mod outputs;
mod payload;
mod read;
mod sandbox;
mod shapes_json;
mod view;
mod watch;
