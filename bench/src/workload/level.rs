//! The seeded level: rolling terrain, strewn with boxes, walls, pillars and rocks.

use hullpack::glam::{Affine3A, Quat, Vec2, Vec3};
use hullpack_cooker::TriangleMesh;

use super::{Random, append, solids};

pub const NAME: &str = "level_1m";

/// One mesh of about so many million triangles, over as many square kilometres. One million is 1,000,288.
pub fn generate(millions: u32) -> TriangleMesh {
    let growth = (millions as f32).sqrt();
    let side = 1000.0 * growth;
    let mut level = solids::ground((512.0 * growth) as u32, side, height);

    let mut random = Random::new(1);
    let mut strew = |count: u32, piece: &dyn Fn(&mut Random) -> TriangleMesh, smallest, largest| {
        for _ in 0..count * millions {
            let half_size = random.in_box(smallest, largest);
            let at = Vec2::new(random.between(-0.5, 0.5), random.between(-0.5, 0.5)) * side;
            // Sunk a little, so that nothing hovers on a slope.
            let centre = Vec3::new(at.x, height(at) + 0.8 * half_size.y, at.y);
            let placement = Affine3A::from_scale_rotation_translation(half_size, yaw(&mut random), centre);
            append(&mut level, &piece(&mut random), placement);
        }
    };
    strew(20_000, &|_| solids::cube(), [0.25; 3], [1.5; 3]);
    strew(3_000, &|_| solids::cube(), [2.0, 1.0, 0.1], [10.0, 3.0, 0.3]);
    strew(1_600, &|_| solids::pillar(), [0.3, 2.0, 0.3], [0.8, 6.0, 0.8]);
    strew(325, &solids::rock, [1.0; 3], [5.0; 3]);
    level
}

/// Any turn about the vertical.
pub fn yaw(random: &mut Random) -> Quat {
    let (sin, cos) = libm::sincosf(random.angle() / 2.0);
    Quat::from_xyzw(0.0, sin, 0.0, cos)
}

/// Hills, knolls and bumps.
pub fn height(at: Vec2) -> f32 {
    let waves = [(12.0, 0.011, 0.013), (3.0, 0.047, 0.041), (0.4, 0.31, 0.27)];
    waves.iter().map(|(metres, x, z)| metres * libm::sinf(at.x * x + 1.0) * libm::cosf(at.y * z)).sum()
}
