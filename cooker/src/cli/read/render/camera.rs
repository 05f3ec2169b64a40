//! Where a picture is taken from.

use glam::{DMat3, DVec2, DVec3};

/// The tangent of half the angle across the shorter side. A long lens keeps an overview close to a plan.
const OVERVIEW_SPREAD: f64 = 0.22;
/// The same for a camera that stands in the level, where a player would.
const PLAYER_SPREAD: f64 = 0.6;
/// The share of the picture that framing fills.
const FILL: f64 = 0.94;

/// A pinhole camera, in the world's coordinates.
pub(super) struct Camera {
    pub(super) eye: DVec3,
    /// Right, up and forward.
    pub(super) axes: DMat3,
    /// Half the width and height of the picture, one metre ahead.
    spread: DVec2,
}

impl Camera {
    /// The nearest camera that sees all of `points` from a bearing and an elevation in degrees. Bearing 0 is from +Z.
    pub(super) fn framing(points: impl Iterator<Item = DVec3>, [bearing, elevation]: [f64; 2], size: DVec2) -> Self {
        let [(east, south), (up, level)] = [bearing, elevation].map(|degrees| libm::sincos(degrees.to_radians()));
        let axes = axes(-DVec3::new(east * level, up, south * level), DVec3::new(south, 0.0, -east));
        let spread = size / size.min_element() * OVERVIEW_SPREAD;

        // Each side of the view is a plane of known slope. Push each one up against the points, and see where they meet.
        let (slope, mut low, mut high) = (spread * FILL, DVec2::INFINITY, DVec2::NEG_INFINITY);
        for point in points.map(|point| axes.transpose() * point) {
            low = low.min(point.truncate() + slope * point.z);
            high = high.max(point.truncate() - slope * point.z);
        }
        let eye = ((low + high) / 2.0).extend(((low - high) / (2.0 * slope)).min_element());
        let eye = if eye.is_finite() { eye } else { DVec3::NEG_Z * 40.0 };
        Self { eye: axes * eye, axes, spread }
    }

    /// A camera with a wide lens, or `None` if the two points are the same.
    pub(super) fn standing(eye: DVec3, target: DVec3, size: DVec2) -> Option<Self> {
        let forward = (target - eye).try_normalize()?;
        let axes = axes(forward, forward.cross(DVec3::Y).normalize_or(DVec3::X));
        Some(Self { eye, axes, spread: size / size.min_element() * PLAYER_SPREAD })
    }

    pub(super) fn zoomed(self, zoom: f64) -> Self {
        Self { spread: self.spread / zoom, ..self }
    }

    /// The direction through a point of the picture, which runs from (0, 0) at the top left to (1, 1).
    pub(super) fn direction(&self, at: DVec2) -> DVec3 {
        (self.axes * ((at * 2.0 - 1.0) * self.spread * DVec2::new(1.0, -1.0)).extend(1.0)).normalize()
    }
}

fn axes(forward: DVec3, right: DVec3) -> DMat3 {
    DMat3::from_cols(right, right.cross(forward), forward)
}
