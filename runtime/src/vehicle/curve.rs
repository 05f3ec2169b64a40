//! Piecewise linear curves, for torque and for grip.

use std::sync::Arc;

/// Straight lines through some points. It is level before the first and after the last.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve(pub(crate) Arc<[(f32, f32)]>);

/// What a tyre can do at some slip, on ground whose friction is 1.
#[derive(Clone, Copy, Default)]
pub(super) struct Grip {
    /// The most force that it can give, for each newton of load.
    pub(super) limit: f32,
    /// The slip that it takes to give one newton for each of load, while it has not reached its peak.
    pub(super) creep: f32,
}

impl Curve {
    /// From 1 to 32 points, by rising X. Neither number may be negative, or above 1,000.
    pub fn new(points: impl IntoIterator<Item = (f32, f32)>) -> Self {
        Self(points.into_iter().collect())
    }

    /// Its points, by rising X.
    pub fn points(&self) -> &[(f32, f32)] {
        &self.0
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_in_range = |&(x, y): &(f32, f32)| [x, y].iter().all(|number| (0.0..=1e3).contains(number));
        (1..=32).contains(&self.0.len()) && self.0.iter().all(is_in_range) && self.0.is_sorted_by(|a, b| a.0 < b.0)
    }

    pub(super) fn at(&self, x: f32) -> f32 {
        self.through(x, |y| y)
    }

    /// The value at `x`, with each point's own first mapped.
    #[inline]
    fn through(&self, x: f32, map: impl Fn(f32) -> f32) -> f32 {
        match self.0.iter().position(|point| point.0 > x) {
            Some(0) => map(self.0[0].1),
            Some(next) => {
                let [(x0, y0), (x1, y1)] = [self.0[next - 1], self.0[next]];
                map(y0) + (map(y1) - map(y0)) * (x - x0) / (x1 - x0)
            }
            None => map(self.0[self.0.len() - 1].1),
        }
    }

    /// The first of its highest points.
    fn peak(&self) -> (f32, f32) {
        self.0.iter().fold(self.0[0], |best, &point| if point.1 > best.1 { point } else { best })
    }
}

/// A tyre's friction by its slip, ready to be read many times.
///
/// Friction is the square root of the tyre's times the ground's. The root is taken of each point and not of the whole
/// curve, which would then rise without bound in slope, and make the tyre rigid until it lets go.
pub(super) struct GripCurve<'a> {
    curve: &'a Curve,
    /// Up to this slip, its grip is `straight`: the curve is one line from the origin.
    linear_until: f32,
    straight: Grip,
    peak_slip: f32,
    pub(super) peak: f32,
}

impl<'a> GripCurve<'a> {
    pub(super) fn new(curve: &'a Curve) -> Self {
        let (peak_slip, highest) = curve.peak();
        let peak = highest.sqrt();
        let (linear_until, rise) = if let [(0.0, 0.0), first, ..] = *curve.0 { first } else { (0.0, 0.0) };
        Self {
            curve,
            linear_until,
            straight: Grip { limit: peak, creep: linear_until / rise.sqrt().max(1e-6) },
            peak_slip,
            peak,
        }
    }

    /// By how much a slip, either way, is past the peak.
    pub(super) fn excess(&self, slip: f32) -> f32 {
        slip - slip.max(-self.peak_slip).min(self.peak_slip)
    }

    #[inline]
    pub(super) fn at(&self, slip: f32) -> Grip {
        if slip < self.linear_until {
            return self.straight;
        }
        let here = self.curve.through(slip, f32::sqrt);
        match slip < self.peak_slip {
            true => Grip { limit: self.peak, creep: slip / here.max(1e-6) },
            false => Grip { limit: here, creep: self.peak_slip / self.peak.max(1e-6) },
        }
    }
}
