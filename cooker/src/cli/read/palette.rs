//! The colours of exports, renders and the viewer.

use glam::Vec3;
use hullpack::{Digest, ShapeKind};

/// A colour in 8-bit sRGB.
#[derive(Clone, Copy)]
pub(in crate::cli) struct Color(pub(in crate::cli) u32);

impl Color {
    /// For surfaces without a material.
    const NEUTRAL: Self = Self(0xb8b8b8);
    pub(in crate::cli) const TRIGGER: Self = Self(0xffe04a);

    pub(in crate::cli) fn of_kind(kind: ShapeKind) -> Self {
        Self(match kind {
            ShapeKind::Mesh => 0xb9c4d2,
            ShapeKind::HeightField => 0x8fb573,
            ShapeKind::Hull => 0xf0984a,
            ShapeKind::Box => 0x4f9be0,
            ShapeKind::Sphere => 0xe5605c,
            ShapeKind::Capsule | ShapeKind::TaperedCapsule => 0xa97fdc,
            ShapeKind::Cylinder | ShapeKind::TaperedCylinder => 0x45bfae,
            ShapeKind::Triangle => 0xe58bbd,
            ShapeKind::Plane => 0xd6cdb4,
            _ => return Self::NEUTRAL,
        })
    }

    /// A colour that depends on the name alone, so that it stays the same from one cook to the next.
    pub(in crate::cli) fn of_name(name: &str) -> Self {
        if name.is_empty() {
            return Self::NEUTRAL;
        }
        let [hue, saturation, value, ..] = Digest::of(name.as_bytes()).as_bytes().map(|byte| f32::from(byte) / 256.0);
        let (saturation, value) = (0.3 + 0.35 * saturation, 0.72 + 0.22 * value);
        let [red, green, blue] = [5.0, 3.0, 1.0].map(|shift| {
            let sector = (shift + hue * 6.0) % 6.0;
            (255.0 * value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))) as u8
        });
        Self(u32::from_be_bytes([0, red, green, blue]))
    }

    /// As shares of light, which is what shading and glTF work in.
    pub(in crate::cli) fn linear(self) -> Vec3 {
        let [_, channels @ ..] = self.0.to_be_bytes().map(|byte| f32::from(byte) / 255.0);
        Vec3::from(channels).map(|c| if c <= 0.04045 { c / 12.92 } else { libm::powf((c + 0.055) / 1.055, 2.4) })
    }
}

/// The inverse of [`Color::linear`]. What is brighter than white is clipped.
pub(in crate::cli) fn srgb(linear: Vec3) -> [u8; 3] {
    let encode = |c: f32| if c <= 0.0031308 { c * 12.92 } else { 1.055 * libm::powf(c, 1.0 / 2.4) - 0.055 };
    linear.to_array().map(|channel| (encode(channel) * 255.0).round() as u8)
}
