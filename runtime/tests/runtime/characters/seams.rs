//! Flush pieces of modular floors and walls, which a character must not feel.

use super::*;

/// Bricks of two sizes that fill a rectangle of 12 by 6 m, so that rows meet in T-junctions. Each is (centre, half size).
fn bond() -> impl Iterator<Item = ([f32; 2], [f32; 2])> {
    (0..12).flat_map(|row| {
        let (count, y) = (if row % 2 == 0 { 12 } else { 16 }, row as f32 * 0.5 + 0.25);
        let length = 12.0 / count as f32;
        (0..count).map(move |index| ([(index as f32 + 0.5) * length, y], [length / 2.0, 0.25]))
    })
}

/// That rectangle with its face in the plane y = 0, then turned and moved: as boxes, as open tiles, and as one mesh.
fn pavings(turn: Quat, offset: Vec3) -> [Vec<NewBody>; 3] {
    let place = |shape: &Shape, at: [f32; 3]| {
        NewBody::new(shape.clone()).with_rotation(turn).at(turn * Vec3::from(at) + offset)
    };
    let (cube, tile) = (cuboid(Vec3::ONE), cook(floor(0.0)));
    let boxes = bond().map(|([x, z], [a, b])| place(&cube, [x, -0.5, z]).with_scale([a, 0.5, b]));
    let tiles = bond().map(|([x, z], [a, b])| place(&tile, [x, 0.0, z]).with_scale([-a / 2.0, 1.0, b / 2.0]));
    let corners =
        |([x, z], [a, b]): ([f32; 2], [f32; 2])| [[-a, -b], [-a, b], [a, b], [a, -b]].map(|[a, b]| [x + a, 0.0, z + b]);
    let triangles =
        (0..bond().count() as u32).flat_map(|brick| [[0, 1, 2], [2, 3, 0]].map(|it| it.map(|at| 4 * brick + at)));
    let mesh = TriangleMesh::new(bond().flat_map(corners).collect::<Vec<_>>(), triangles.collect::<Vec<_>>());
    [boxes.collect(), tiles.collect(), vec![place(&cook(mesh), [0.0; 3])]]
}

#[test]
fn a_modular_floor_is_as_smooth_as_one_piece() {
    for (turn, offset) in [(Quat::IDENTITY, Vec3::ZERO), (Quat::from_rotation_y(0.7), Vec3::new(300.0, 40.0, -200.0))] {
        for paving in pavings(turn, offset) {
            for shape in FIGURES {
                for (wish, ticks) in [([2.0, 0.0, 0.0], 120), ([4.0, 0.0, 1.7], 120), ([20.0, 0.0, 3.0], 30)] {
                    // Stepping would hide a snag.
                    let settings = settings(|it| (it.shape, it.step_up) = (shape, 0.0));
                    let mut stage = Stage::new(paving.clone(), settings, turn * Vec3::new(1.0, 0.0, 1.0) + offset);
                    let wish = turn * Vec3::from(wish);
                    for _ in 0..ticks {
                        let me = stage.tick(wish, 0.0);
                        assert!(me.is_grounded() && me.velocity().distance(wish) < 0.05, "{me:#?}");
                        assert_near(me.position().y, offset.y, 1e-3);
                    }
                }
            }
        }
    }
}

#[test]
fn a_modular_wall_neither_catches_nor_bears_it() {
    for degrees in [90.0, 70.0] {
        let turn = Quat::from_rotation_x(-f32::to_radians(degrees));
        // The wall stands on the X axis, and leans away towards +Z.
        for paving in pavings(turn, Vec3::ZERO) {
            for shape in FIGURES {
                let bodies = paving.iter().cloned().chain([ground()]);
                let mut stage = Stage::new(bodies, CharacterSettings::new(shape), [1.0, 0.0, -0.5]);
                for tick in 0..150 {
                    let me = stage.tick([4.0, 0.0, 2.0], if tick == 50 { 6.0 } else { 0.0 });
                    assert!((me.velocity().x - 4.0).abs() < 0.05, "{me:#?}");
                    assert!(me.is_grounded() == (me.position().y < 1e-3), "{me:#?}");
                }
                assert!(stage.me().is_grounded() && stage.position().z > -0.33);
            }
        }
    }
}
