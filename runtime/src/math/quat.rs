//! The operations on four lanes that glam rounds differently from one platform to the next.
//!
//! glam sums a dot product as `(x + z) + (y + w)` with SSE2, in pairs with NEON, and from left to right in scalar code.
//! These functions spell out the SSE2 order, and `clippy.toml` bans the originals. glam's `scalar-math` feature is no
//! alternative, because Cargo would turn it on for the whole game.

use glam::{Quat, Vec3, Vec4};

#[inline]
pub(crate) fn length_squared(quat: Quat) -> f32 {
    let [x, y, z, w] = quat.to_array();
    (x * x + z * z) + (y * y + w * w)
}

#[inline]
pub(crate) fn normalize(quat: Quat) -> Quat {
    Quat::from_vec4(Vec4::from(quat) / length_squared(quat).sqrt())
}

/// The rotation `second` after `first`, which glam writes as `second * first`.
#[inline]
pub(crate) fn mul(second: Quat, first: Quat) -> Quat {
    let [x, y, z, w] = first.to_array();
    let (by_w, by_x) = (Vec4::new(x, y, z, w) * second.w, Vec4::new(w, -z, y, -x) * second.x);
    let (by_y, by_z) = (Vec4::new(z, w, -x, -y) * second.y, Vec4::new(-y, x, w, -z) * second.z);
    Quat::from_vec4((by_w + by_x) + (by_y + by_z))
}

/// The shortest turn from +Y to a unit vector.
pub(crate) fn from_y_to(up: Vec3) -> Quat {
    let arc = Vec3::Y.cross(up).extend(1.0 + up.y);
    let scale = length_squared(Quat::from_vec4(arc)).sqrt().recip();
    if scale.is_finite() { Quat::from_vec4(arc * scale) } else { Quat::from_xyzw(1.0, 0.0, 0.0, 0.0) }
}

/// The turn about a vector by its length, in radians.
pub(crate) fn from_scaled_axis(vector: Vec3) -> Quat {
    let angle = vector.length();
    let (sin, cos) = libm::sincosf(angle / 2.0);
    if angle == 0.0 { Quat::IDENTITY } else { Quat::from_vec4((vector / angle * sin).extend(cos)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[expect(clippy::disallowed_methods, reason = "glam is the reference")]
    fn they_agree_with_glam_and_have_its_bits_on_x86() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut any = || Quat::from_array([(); 4].map(|()| random.f32() * 2.0 - 1.0));
        let allowed = if cfg!(target_arch = "x86_64") { 0.0 } else { 1e-6 };
        for _ in 0..10_000 {
            let (a, b) = (any(), any());
            assert!(mul(a, b).abs_diff_eq(a * b, allowed) && normalize(a).abs_diff_eq(a.normalize(), allowed));
            let up = a.xyz().normalize();
            let arc = Vec3::Y.cross(up).extend(1.0 + up.y).try_normalize().unwrap();
            assert!(from_y_to(up).abs_diff_eq(Quat::from_vec4(arc), allowed));
            assert!(from_scaled_axis(b.xyz()).abs_diff_eq(Quat::from_scaled_axis(b.xyz()), 1e-6));
        }
    }
}
