//! Reading and setting a character's state.

use hullpack::CharacterState;

use super::*;

fn yard() -> Stage {
    let stairs = (0..6).map(|step| block([2.0 + 0.3 * step as f32, 0.0, -3.0], [5.0, 0.2 * (step + 1) as f32, 3.0]));
    let hill = extrusion(&[[-6.0, 5.0], [-3.0, 1.0], [-1.0, 0.0]], 3);
    Stage::new([ground(), hill].into_iter().chain(stairs), CharacterSettings::default(), Vec3::ZERO)
}

#[test]
fn a_replay_from_the_bytes_of_a_state_gives_the_same_bits() {
    let (mut server, mut client, mut random) = (yard(), yard(), fastrand::Rng::with_seed(1));
    let (mut airborne, mut wish) = (0, Vec3::ZERO);
    for _ in 0..400 {
        client.world.set_character_position(ME, [9.0, 9.0, 9.0]).unwrap();
        let sent = server.me().state().to_bytes();
        client.world.set_character_state(ME, CharacterState::from_bytes(&sent).unwrap()).unwrap();
        assert_eq!(client.me().state().to_bytes(), sent);
        for _ in 0..8 {
            let mut level = || Vec3::new(random.f32() - 0.5, 0.0, random.f32() - 0.5);
            wish = (wish + 4.0 * level() - 0.1 * server.position().with_y(0.0)).clamp_length_max(6.0);
            let walk = Walk::new(wish).with_air_control(9.0);
            let walk = [walk.with_knockback(9.0 * level()), walk.with_jump(4.0)]
                .get(random.usize(..50))
                .copied()
                .unwrap_or(walk);
            let [want, got] = [&mut server, &mut client].map(|it| it.play(&walk).state().to_bytes());
            assert_eq!(got, want);
        }
        airborne += usize::from(!server.me().is_grounded());
    }
    assert!((50..350).contains(&airborne), "{airborne}");
}

#[test]
fn the_byte_form_is_as_documented_and_nothing_else_is_read() {
    let mut state = CharacterState::default();
    (state.position.x, state.momentum.z, state.is_crushed) = (1.0, -2.0, true);
    let mut want = [0; 38];
    (want[0], want[1], want[4], want[5], want[37]) = (1, 2, 0x80, 0x3f, 0xc0);
    assert_eq!(state.to_bytes(), want);
    for (at, byte) in [(0, 2), (1, 4), (5, 0x7f), (17, 0x7f), (37, 0xff)] {
        let mut bad = want;
        bad[at] = byte;
        assert!(CharacterState::from_bytes(&bad).is_err(), "{at}");
    }
    assert!(CharacterState::from_bytes(&want[..37]).is_err());
    state.momentum.y = f32::NAN;
    assert!(yard().world.set_character_state(ME, state).is_err());
}
