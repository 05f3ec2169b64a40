//! The deepest compounds that are allowed.

use glam::Vec3;
use hullpack_cooker::{Child, Description, ShapeDescription};
use hullpack_schema::limits::MAX_NESTING;

use super::{CUBE, cook, shape_of};
use crate::{Part, Ray, Shape, ShapeError, Transform};

/// A cube under `levels` compounds, each of which holds the one before at `places(level)`: cooked, and made.
fn towers(levels: usize, places: impl Fn(usize) -> Vec<Transform>) -> [Shape; 2] {
    let mut description = Description::new();
    let (mut cooked, mut made) = (description.add_shape(ShapeDescription::new("0", CUBE)), shape_of(CUBE));
    for level in 1..=levels {
        let children: Vec<_> = places(level).into_iter().map(|place| Child::new("", cooked, place)).collect();
        cooked = description.add_shape(ShapeDescription::new(level.to_string(), children));
        made = Shape::compound(places(level).into_iter().map(|place| Part::new("", made.clone(), place))).unwrap();
    }
    [cook(&description).shape(&levels.to_string()).unwrap(), made]
}

#[test]
fn the_longest_chain_of_transforms_fits_a_small_stack() {
    let work = || {
        // Each pair of levels stretches and mirrors, undoes that, and rises by 1/256.
        let link = |level: usize| {
            vec![Transform::from_translation([0.0, 1.0 / 512.0, 0.0]).with_scale([[-0.5, -2.0][level % 2], 1.0, 1.0])]
        };
        let [cooked, made] = towers(MAX_NESTING, link);
        assert_eq!(cooked.id(), made.id());
        for chain in [cooked, made] {
            let hit = chain.cast_ray(&Ray::new([0.1, 20.0, 0.1], Vec3::NEG_Y)).unwrap();
            assert_eq!((hit.distance, hit.normal, chain.inner_radius()), (11.5, Vec3::Y, 0.5));
            assert_eq!(chain.resolve(hit.sub_shape).unwrap().parts().count(), MAX_NESTING);
            assert_eq!(chain.distance([3.0, 8.0, 0.0], 10.0).unwrap().distance, 2.5);
            assert_eq!(chain.transformed(Transform::IDENTITY).err(), Some(ShapeError::OverNested));
            assert!(chain.with_part_removed(0).unwrap().bounds().is_empty());
        }
    };
    // There, the only stack is smaller still.
    if cfg!(target_family = "wasm") {
        return work();
    }
    std::thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn four_billion_cubes_cost_only_their_32_levels() {
    let pair = |level: usize| {
        let mut apart = [0.0; 3];
        apart[level % 3] = f64::from(2 << ((level - 1) / 3));
        vec![Transform::IDENTITY, Transform::from_translation(apart)]
    };
    // The cooker refuses so many leaves, so the upper levels are made at run time.
    let [cooked, made] = towers(22, pair).map(|tower| {
        let parts = |below: Shape, level| pair(level).into_iter().map(move |place| Part::new("", below.clone(), place));
        (23..=32).fold(tower, |below, level| Shape::compound(parts(below, level)).unwrap())
    });
    assert_eq!(cooked.id(), made.id());
    for lattice in [cooked, made] {
        assert_eq!((lattice.sub_shape_bits(), lattice.mass_properties().volume()), (32, 2.0_f64.powi(32)));
        let hit = lattice.cast_ray(&Ray::new([1001.0, 600.0, 78.0], Vec3::X)).unwrap();
        let leaf = lattice.resolve(hit.sub_shape).unwrap();
        assert_eq!((hit.distance, leaf.transform.translation.to_array()), (0.5, [1002.0, 600.0, 78.0]));
        assert!(!lattice.blocks_ray(&Ray::new([-5.0, 601.0, 78.0], Vec3::X)));
        assert_eq!(lattice.distance([1000.75, 600.0, 78.0], 1e4).unwrap().distance, 0.25);
        let third = lattice.part(0).unwrap().clone();
        assert_eq!(lattice.with_part_added(third).err(), Some(ShapeError::TooDeep(33)));
    }
}
