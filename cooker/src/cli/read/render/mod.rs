//! The `render` command.

mod camera;
mod shade;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::PathBuf;

use glam::{DVec3, UVec2};
use hullpack::{ShapeKind, World};
use hullpack_inspect::Survey;
use rayon::prelude::*;

use self::camera::Camera;
use self::shade::{Coloring, Painter, Scene};
use super::palette::{Color, srgb};
use super::parse_numbers;
use super::source::Source;
use crate::cli::Failure;
use crate::cli::terminal::Bar;
use crate::report::{Printable, Progress};
use crate::store::{FileKind, publish};

const LONGEST_SIDE: u32 = 16_384;

const EXAMPLES: &str = "\
Examples:
  hullpack render level.hpk -o level.png --color material
  hullpack render level.hpk -o plan.png --view top --cut 2.5
  hullpack render level.hpk -o door.png --eye 0,1.7,8 --target 0,1,0";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Render {
    #[command(flatten)]
    source: Source,
    /// The file to write
    #[arg(short, long, value_name = "FILE.png")]
    output: PathBuf,
    /// What the colours tell apart
    #[arg(long, alias = "colour", value_enum, default_value = "kind")]
    color: Coloring,
    /// In pixels
    #[arg(long, value_name = "WIDTHxHEIGHT", default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// Where to look from: top, front, back, left, right, or a bearing (0 is +Z, 90 is +X) and an elevation in degrees
    #[arg(long, value_name = "SIDE|BEARING,ELEVATION", default_value = "35,35", value_parser = parse_view)]
    #[arg(allow_hyphen_values = true, conflicts_with = "eye")]
    view: [f64; 2],
    /// Stand at this point, instead of framing the level
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_numbers::<3>, allow_hyphen_values = true)]
    eye: Option<[f64; 3]>,
    /// Look at this point [default: the middle of the level]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_numbers::<3>, allow_hyphen_values = true, requires = "eye")]
    target: Option<[f64; 3]>,
    /// Magnify the middle of the picture
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = parse_zoom)]
    zoom: f64,
    /// Leave out all above this height, to see into rooms
    #[arg(long, value_name = "Y", value_parser = parse_numbers::<1>, allow_hyphen_values = true)]
    cut: Option<[f64; 1]>,
    /// Show triggers, as a yellow veil
    #[arg(long)]
    triggers: bool,
    /// Samples for each pixel. Fewer are quicker, and grainier
    #[arg(long, value_name = "N", default_value_t = 16, value_parser = clap::value_parser!(u32).range(1..=1024))]
    samples: u32,
}

impl Render {
    pub(super) fn run(self) -> Result<(), Failure> {
        self.source.check_output(&self.output, FileKind::Picture)?;
        let pack = self.source.open()?;
        let level = Survey::read(&pack)?;
        let world = super::level::world(&level, self.eye.map(DVec3::from))?;
        let pixels = paint(&Scene {
            world: &world,
            camera: self.camera(&level, &world)?.zoomed(self.zoom),
            size: self.size,
            samples: self.samples,
            coloring: self.color,
            triggers: self.triggers,
            ceiling: self.cut.map_or(f32::INFINITY, |[height]| (height - world.origin().y) as f32),
        });
        let png = encode(self.size, &pixels).map_err(|error| Failure::in_file(&self.output, error))?;
        publish(&self.output, &[&png])?;

        let mut out = io::stdout().lock();
        writeln!(out, "{}: {} x {}", Printable(self.output.display()), self.size.x, self.size.y)?;
        for (name, Color(color)) in legend(&level, self.color) {
            writeln!(out, "  #{color:06x}  {}", Printable(name))?;
        }
        Ok(())
    }

    fn camera(&self, level: &Survey<'_>, world: &World) -> Result<Camera, Failure> {
        let (origin, size) = (world.origin(), self.size.as_dvec2());
        let Some(eye) = self.eye else {
            let ceiling = self.cut.map_or(f64::INFINITY, |[height]| height);
            let shown = level.bodies().iter().filter(|body| self.triggers || !body.trigger);
            let corners = shown.flat_map(|body| level.corners(body)).map(|point| point.with_y(point.y.min(ceiling)));
            return Ok(Camera::framing(corners.map(|point| point - origin), self.view, size));
        };
        let middle = || level.bounds().map_or(DVec3::ZERO, |[min, max]| min.midpoint(max));
        Camera::standing(DVec3::from(eye) - origin, self.target.map_or_else(middle, DVec3::from) - origin, size)
            .ok_or_else(|| Failure::Usage("--eye is the point that it looks at; give another --target".to_owned()))
    }
}

/// Rows of 8-bit sRGB. A pixel depends on nothing but its place, so the threads cannot change the picture.
fn paint(scene: &Scene<'_>) -> Vec<u8> {
    let (width, height) = (scene.size.x as usize, scene.size.y as usize);
    let (mut pixels, bar) = (vec![[0; 3]; width * height], Bar::new());
    bar.advance(Progress::Found(height as u64));
    bar.during(|| {
        pixels.par_chunks_mut(width).enumerate().for_each(|(y, row)| {
            let mut painter = Painter::new(scene);
            row.iter_mut().zip(0..).for_each(|(pixel, x)| *pixel = srgb(painter.pixel(UVec2::new(x, y as u32))));
            bar.advance(Progress::Done(1));
        });
    });
    pixels.into_flattened()
}

fn encode(size: UVec2, pixels: &[u8]) -> Result<Vec<u8>, png::EncodingError> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.x, size.y);
    encoder.set_color(png::ColorType::Rgb);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(pixels)?;
    writer.finish()?;
    Ok(bytes)
}

/// What each colour means. Bodies are too many to list.
fn legend<'a>(level: &Survey<'a>, coloring: Coloring) -> BTreeMap<&'a str, Color> {
    let kinds = level.shapes().iter().map(|shape| shape.kind());
    let kinds = kinds.filter(|kind| !matches!(kind, ShapeKind::Compound | ShapeKind::Empty));
    let materials = level.pack().materials().map(|material| material.name.as_str());
    match coloring {
        Coloring::Kind => kinds.map(|kind| (kind.name(), Color::of_kind(kind))).collect(),
        Coloring::Material => materials.map(|name| (name, Color::of_name(name))).collect(),
        Coloring::Body => BTreeMap::new(),
    }
}

fn parse_size(text: &str) -> Result<UVec2, String> {
    let side = |side: &str| side.parse().ok().filter(|pixels| (1..=LONGEST_SIDE).contains(pixels));
    let size = text.split_once(['x', 'X']).and_then(|(width, height)| Some(UVec2::new(side(width)?, side(height)?)));
    size.ok_or_else(|| format!("expected a size such as 1920x1080, with sides from 1 to {LONGEST_SIDE}"))
}

fn parse_view(text: &str) -> Result<[f64; 2], &'static str> {
    Ok(match text {
        "top" => [0.0, 90.0],
        "front" => [0.0, 0.0],
        "right" => [90.0, 0.0],
        "back" => [180.0, 0.0],
        "left" => [270.0, 0.0],
        _ => parse_numbers(text).map_err(|_| "expected top, front, back, left, right, or two angles such as 35,35")?,
    })
}

fn parse_zoom(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|zoom| (0.01..=1e4).contains(zoom)).ok_or("expected a number from 0.01 to 10000")
}
