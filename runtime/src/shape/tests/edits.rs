//! Edited compounds against the same parts put together afresh.

use glam::{DQuat, DVec3, Vec3};
use hullpack_cooker::{Child, Description, ShapeDescription};

use super::{BALL, CUBE, cook, shape_of};
use crate::kernel::testing::{Random, SOLIDS};
use crate::shape::Compound;
use crate::{IllegalScale, Part, Primitive, Ray, Shape, ShapeError, ShapeKind, Transform};

fn cooked_heap(count: usize, random: &mut Random) -> Shape {
    let mut description = Description::new();
    let cube = description.add_shape(ShapeDescription::new("cube", CUBE));
    let child = |index| Child::new(format!("cooked {index}"), cube, Transform::from_translation(random.point(6.0)));
    let mut heap = ShapeDescription::new("heap", (0..count).map(child).collect::<Vec<_>>());
    heap.user_data = 42;
    description.add_shape(heap);
    cook(&description).shape("heap").unwrap()
}

fn assert_is_made_of(shape: &Shape, parts: &[Part], random: &mut Random) {
    if let Some(Compound::Made(editable)) = shape.as_compound() {
        editable.tree.check();
    }
    let fresh = Shape::compound(parts.iter().cloned()).unwrap().with_user_data(42);
    let measures =
        |shape: &Shape| (shape.bounds(), shape.mass_properties(), shape.inner_radius(), shape.totals().rules);
    assert_eq!((shape.id(), measures(shape)), (fresh.id(), measures(&fresh)));
    for (index, part) in parts.iter().enumerate() {
        assert_eq!(shape.find_part(part.name()), (!part.name().is_empty()).then_some(index));
    }
    let (mut hits, mut expected) = (Vec::new(), Vec::new());
    for _ in 0..8 {
        let ray = Ray::new(random.point(6.0).as_vec3(), random.direction().as_vec3());
        shape.cast_ray_all(&ray, &mut hits);
        fresh.cast_ray_all(&ray, &mut expected);
        assert_eq!(hits, expected);
    }
}

#[test]
fn edits_give_the_compound_of_their_parts_and_leave_the_original_alone() {
    let random = &mut Random::new(1);
    let odd_ones = [Primitive::Empty, Primitive::Plane { normal: Vec3::Y }];
    let shapes: Vec<_> = SOLIDS.into_iter().chain(odd_ones).map(shape_of).collect();
    let mut shape = cooked_heap(70, random);
    let mut parts: Vec<_> = shape.parts().cloned().collect();
    let mut history = vec![(shape.clone(), parts.clone())];
    for step in 0..1500 {
        let mut below = |count: usize| random.between(0.0, count as f64) as usize;
        let (index, action, of) = (below(parts.len()), below(10), shapes[below(shapes.len())].clone());
        let place = Transform::from_translation(random.point(6.0)).with_rotation(random.rotation());
        let new = Part::new(&if step % 5 == 0 { String::new() } else { format!("made {step}") }, of, place);
        let old = parts.get(index).cloned();
        let removals = if step < 300 { 7 } else { 2 };
        shape = match &old {
            Some(_) if action < removals => {
                parts.swap_remove(index);
                shape.with_part_removed(index)
            }
            Some(old) if action < removals + 2 => {
                let changes =
                    [old.with_transform(place), old.with_shape(new.shape().clone()), old.with_name(new.name()), new];
                parts[index] = changes[step % 4].clone();
                shape.with_part_replaced(index, parts[index].clone())
            }
            _ => {
                parts.push(new.clone());
                shape.with_part_added(new)
            }
        }
        .unwrap();
        if let Some(old) = old.filter(|old| parts.iter().all(|part| part.name() != old.name())) {
            assert_eq!(shape.find_part(old.name()), None);
        }
        if step % 25 == 0 || parts.len() < 4 {
            history.push((shape.clone(), parts.clone()));
        }
    }
    assert!(history.iter().any(|(_, parts)| parts.is_empty()) && parts.len() > 300);
    history.iter().for_each(|(shape, parts)| assert_is_made_of(shape, parts, random));
}

#[test]
fn an_edit_shares_the_parts_that_it_leaves() {
    let first = cooked_heap(500, &mut Random::new(2)).with_part_removed(499).unwrap();
    let second = first.with_part_replaced(7, Part::new("new", shape_of(BALL), Transform::IDENTITY)).unwrap();
    assert_eq!(first.parts().zip(second.parts()).filter(|&(a, b)| !std::ptr::eq(a, b)).count(), 1);
    assert_eq!((second.name(), second.artifact(), second.user_data()), (None, None, 42));
}

#[test]
fn bad_edits_are_refused() {
    let ball = shape_of(BALL);
    let named = |name| Part::new(name, ball.clone(), Transform::IDENTITY);
    let three = Shape::compound(["a", "", ""].map(named)).unwrap();
    let duplicate = Some(ShapeError::DuplicatePart("a".into()));
    assert_eq!(Shape::compound(["a", "b", "a"].map(named)).err(), duplicate);
    assert_eq!(three.with_part_added(named("a")).err(), duplicate);
    assert_eq!(three.with_part_replaced(1, named("a")).err(), duplicate);

    let missing = Some(ShapeError::NoSuchPart { index: 3, count: 3 });
    assert_eq!(three.with_part_removed(3).err(), missing);
    assert_eq!(three.with_part_replaced(3, named("b")).err(), missing);
    assert_eq!(ball.with_part_added(named("a")).err(), Some(ShapeError::NotCompound(ShapeKind::Sphere)));
    assert_eq!(ball.find_part("a"), None);
}

#[test]
fn transforms_are_checked_and_cleaned() {
    let (ball, still) = (shape_of(BALL), Transform::IDENTITY);
    let invalid = [
        Transform::from_translation([f64::NAN, 0.0, 0.0]),
        Transform::from_translation([0.0, 2e7, 0.0]),
        still.with_rotation(DQuat::NAN),
        still.with_rotation(DQuat::IDENTITY * 0.5),
    ];
    for transform in invalid {
        assert!(matches!(ball.transformed(transform), Err(ShapeError::InvalidValue(_))), "{transform:?}");
    }
    for scale in [DVec3::ZERO, DVec3::NAN, DVec3::new(1.0, 2.0, 1.0)] {
        assert!(matches!(ball.transformed(still.with_scale(scale)), Err(ShapeError::IllegalScale(_))), "{scale}");
    }
    let huge = still.with_scale([1e6; 3]);
    let pair = Shape::compound([still, huge].map(|place| Part::new("", ball.clone(), place))).unwrap();
    assert!(matches!(pair.transformed(huge), Err(ShapeError::InvalidValue(_))));
    let tiny = still.with_scale([1e-6; 3]);
    let vanishing = ball.transformed(tiny).unwrap().transformed(tiny);
    assert!(matches!(vanishing, Err(ShapeError::IllegalScale(IllegalScale::TooSmall(_)))));

    let (mut random, kept) =
        (Random::new(3), |transform| *ball.transformed(transform).unwrap().part(0).unwrap().transform());
    for _ in 0..200 {
        let clean = kept(still.with_rotation(random.rotation() * 1.001).with_scale([2.0, -2.000_001, 2.0]));
        assert!((clean.rotation.length() - 1.0).abs() < 1e-15 && clean.scale.x == -clean.scale.y);
        assert_eq!(kept(clean), clean);
    }
}
