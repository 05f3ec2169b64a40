//! Files that are not in metres, or do not have +Y up.

use std::f64::consts::FRAC_1_SQRT_2;

use glam::DQuat;
use hullpack_schema::{Axes, Axis, Transform};

/// The axis of a file that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Up {
    #[default]
    Y,
    Z,
}

/// The `[import]` table. The conversion goes on placements, so vertices stay exactly as they were authored.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Units {
    /// The metres in one unit.
    pub(super) scale: f64,
    pub(super) up: Up,
}

impl Default for Units {
    fn default() -> Self {
        Self { scale: 1.0, up: Up::Y }
    }
}

impl Units {
    /// Turns the file's up to +Y.
    pub(super) fn rotation(self) -> DQuat {
        match self.up {
            Up::Y => DQuat::IDENTITY,
            Up::Z => DQuat::from_xyzw(-FRAC_1_SQRT_2, 0.0, 0.0, FRAC_1_SQRT_2),
        }
    }

    /// The axes of a pack that lie along some axes of the file.
    pub(super) fn axes(self, axes: Axes) -> Axes {
        let converted = |axis| match (self.up, axis) {
            (Up::Z, Axis::Y) => Axis::Z,
            (Up::Z, Axis::Z) => Axis::Y,
            _ => axis,
        };
        axes.iter().map(converted).collect()
    }

    /// From the file's space to a pack's, unless they are the same.
    pub(super) fn conversion(self) -> Option<Transform> {
        (self != Self::default())
            .then(|| Transform::IDENTITY.with_rotation(self.rotation()).with_scale([self.scale; 3]))
    }

    pub(super) fn convert(self, placement: Transform) -> Transform {
        self.conversion().map_or(placement, |conversion| conversion.nest(&placement))
    }

    /// The marker of a converted placement. A marker has no geometry to convert, so its own axes are converted instead:
    /// one that stood upright and unscaled in its file does so in the pack, and a prefab can be spawned right at it.
    pub(super) fn marker_at(self, converted: Transform) -> Transform {
        let inverse =
            Transform::IDENTITY.with_rotation(self.rotation().conjugate()).with_scale([self.scale.recip(); 3]);
        self.conversion().map_or(converted, |_| converted.nest(&inverse))
    }
}
