//! Editing, merging and splitting compounds in a world.

use hullpack::glam::{Quat, Vec3};
use hullpack::*;

use crate::support::*;

/// Unit cubes named `a`, `b` and `c`, at X = 0, 2 and 4.
fn row() -> Shape {
    let at = |x: f64| Transform::from_translation([x, 0.0, 0.0]);
    Shape::compound([("a", 0.0), ("b", 2.0), ("c", 4.0)].map(|(name, x)| Part::new(name, cuboid([0.5; 3]), at(x))))
        .unwrap()
}

/// The body and the part that are at a spot.
fn named_at(world: &World, x: f32, z: f32) -> Option<String> {
    let hit = world.cast_ray(&Ray::new([x, 9.0, z], Vec3::NEG_Y), ALL)?;
    Some(format!("{}:{}", world.body(hit.body).unwrap().name(), world.resolve(&hit).unwrap().part_name()?))
}

#[test]
fn parts_keep_their_names_through_edits_and_old_ids_are_refused() {
    let mut world = World::new();
    let body = world.spawn(NewBody::new(row()).named("row")).unwrap();
    let old_hit = world.cast_ray(&Ray::new([0.0, 9.0, 0.0], Vec3::NEG_Y), ALL).unwrap();
    let mut edit = world.candidate(body).unwrap();
    edit.remove_part("a").unwrap();
    edit.move_part("b", Transform::from_translation([2.0, 0.0, 3.0])).unwrap();
    edit.replace_part("c", cuboid([0.5, 2.0, 0.5])).unwrap();
    edit.add_part(Part::new("d", cuboid([0.5; 3]), Transform::from_translation([6.0, 0.0, 0.0]))).unwrap();
    assert!(matches!(edit.remove_part("a"), Err(WorldError::UnknownPart(..))));
    assert_eq!(named_at(&world, 0.0, 0.0).as_deref(), Some("row:a"));

    world.commit(edit).unwrap();
    let found =
        [(0.0, 0.0), (2.0, 3.0), (4.0, 0.0), (6.0, 0.0)].map(|(x, z)| named_at(&world, x, z).unwrap_or_default());
    assert_eq!((found, height_at(&world, 4.0, 0.0)), (["", "row:b", "row:c", "row:d"].map(String::from), Some(2.0)));
    assert!(matches!(world.resolve(&old_hit), Err(WorldError::StaleSubShape(_))));
}

#[test]
fn merging_and_splitting_leave_every_surface_where_it_was() {
    let mut world = World::new();
    let quarter = Quat::from_rotation_y(std::f32::consts::FRAC_PI_2);
    let first = world.spawn(NewBody::new(row()).named("first").with_scale([-2.0, 1.0, 3.0]).with_mass(30.0)).unwrap();
    let twin = world.spawn(NewBody::new(row()).named("twin").at([4.0, 1.0, 0.0]).with_rotation(quarter)).unwrap();
    let slab = world.spawn(NewBody::new(cuboid([1.0, 0.25, 1.0])).named("slab").at([0.0, 0.0, 5.0])).unwrap();
    let mut random = Random::new(6);
    let spots: Vec<_> = (0..3000).map(|_| random.point(10.0)).collect();
    let survey =
        |world: &World| Vec::from_iter(spots.iter().map(|at| height_at(world, at.x, at.z).map(|y| (y * 1e3).round())));
    let before = survey(&world);

    world.merge(first, twin).unwrap();
    world.merge(first, slab).unwrap();
    assert!(world.body_count() == 1 && survey(&world) == before);
    let found = [(-4.0, 0.0), (4.0, -2.0), (0.0, 5.0)].map(|(x, z)| named_at(&world, x, z).unwrap());
    assert_eq!(found, ["first:b", "first:twin/b", "first:slab"]);

    let piece = world.split(first, &["b", "twin"], "piece").unwrap();
    assert!(survey(&world) == before && named_at(&world, -4.0, 0.0).unwrap() == "piece:b");
    let total: f32 = [first, piece].map(|body| world.body(body).unwrap().state().total_mass()).iter().sum();
    assert!((total - 5030.0).abs() < 0.01, "{total}");
}

#[test]
fn a_merge_that_would_shear_is_refused() {
    let mut world = World::new();
    let stretched = world.spawn(NewBody::new(row()).with_scale([2.0, 1.0, 1.0])).unwrap();
    let diamond = world.spawn(NewBody::new(cuboid([1.0; 3])).with_rotation(Quat::from_rotation_z(0.7))).unwrap();
    let error = world.merge(stretched, diamond).unwrap_err();
    assert!(matches!(error, WorldError::Invalid { error: ShapeError::IllegalScale(_), .. }) && world.body_count() == 2);
}

#[test]
fn a_part_without_a_name_is_removed_by_the_index_of_a_hit() {
    let mut world = World::new();
    let part = |x| Part::new("", cuboid([0.5; 3]), Transform::from_translation([x, 0.0, 0.0]));
    let row = world.spawn(NewBody::new(Shape::compound([0.0, 2.0, 4.0].map(part)).unwrap())).unwrap();
    let hit = world.cast_ray(&Ray::new([2.0, 5.0, 0.0], [0.0, -1.0, 0.0]), ALL).unwrap();
    let mut candidate = world.candidate(row).unwrap();
    assert!(candidate.remove_part_at(3).is_err());
    candidate.remove_part_at(world.resolve(&hit).unwrap().part_index().unwrap()).unwrap();
    world.commit(candidate).unwrap();
    assert_eq!([0.0, 2.0, 4.0].map(|x| height_at(&world, x, 0.0)), [Some(0.5), None, Some(0.5)]);
}
