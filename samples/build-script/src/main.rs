//! A program whose collision was cooked by `build.rs`, and is read in place from its own executable.

use std::error::Error;
use std::io::{self, Write};

use hullpack::{Pack, Ray, Trust, include_pack};

fn yard() -> Result<Pack, Box<dyn Error>> {
    let trust = Trust::key(env!("YARD_SIGNER").parse()?);
    Ok(Pack::from_static(include_pack!(concat!(env!("OUT_DIR"), "/yard.hpk")), &trust)?)
}

fn ground_height(yard: &Pack, x: f32, z: f32) -> Result<f32, Box<dyn Error>> {
    let hit = yard.shape("ground")?.cast_ray(&Ray::new([x, 10.0, z], [0.0, -1.0, 0.0]));
    Ok(hit.ok_or("that is outside the yard")?.point.y)
}

fn main() -> Result<(), Box<dyn Error>> {
    let (yard, mut out) = (yard()?, io::stdout());
    writeln!(out, "pack {:.16} has {} bodies", yard.id(), yard.body_count())?;
    Ok(writeln!(out, "the ground at (5, 0) is {} m high", ground_height(&yard, 5.0, 0.0)?)?)
}

#[test]
fn the_embedded_pack_holds_the_level() {
    assert_eq!(ground_height(&yard().unwrap(), 5.0, 0.0).unwrap(), 0.5);
}
