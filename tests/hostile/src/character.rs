//! The state of a character, as it comes off a network.

use hullpack::{CharacterId, CharacterSettings, CharacterState, NewBody, Primitive, Shape, Walk, World};

use crate::{Target, mutate};

/// States of characters. One that is accepted is walked on from.
pub const CHARACTER: Target = Target {
    name: "character",
    seeds,
    // The numbers begin at the third byte.
    mutate: |bytes, random| {
        mutate::word(bytes.get_mut(2 * usize::from(random.u8(..8) > 0)..).unwrap_or_default(), random)
    },
    run,
};

const ME: CharacterId = CharacterId(1);

fn world() -> World {
    let (mut world, slab) = (World::new(), Primitive::Box { half_extents: [9.0, 0.5, 9.0].into() });
    let slab = NewBody::new(Shape::primitive(slab).unwrap());
    world.spawn(slab.clone()).unwrap();
    world.spawn(slab.at([0.0, 1.0, 0.0]).trigger()).unwrap();
    world.add_character(ME, CharacterSettings::default().with_inner_body(true), [0.0, 0.5, 0.0]).unwrap();
    world
}

fn seeds() -> Vec<Vec<u8>> {
    let walk = Walk::new([3.0, 0.0, 1.0]);
    let after = |walk| world().walk_character_with(ME, &walk, 0.1).unwrap().state().to_bytes().to_vec();
    [walk, walk.with_jump(4.0), walk.with_knockback([9.0, 0.0, 0.0])].map(after).into()
}

fn run(bytes: &[u8]) -> bool {
    let Ok(state) = CharacterState::from_bytes(bytes) else { return false };
    assert_eq!(state.to_bytes(), bytes);
    let mut world = world();
    world.set_character_state(ME, state).unwrap();
    for _ in 0..3 {
        let walked = world.walk_character_with(ME, &Walk::new([1.0, 0.0, 0.0]).with_air_control(5.0), 1.0 / 60.0);
        assert!(walked.unwrap().position().is_finite());
        world.step(1.0 / 60.0);
    }
    true
}
