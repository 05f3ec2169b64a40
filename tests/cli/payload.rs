//! `--payload`, with and without the engine built in.

use crate::level::Level;
use crate::sandbox::Sandbox;

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    Level::new(3, 8).save(&sandbox, ".");
    sandbox
}

#[test]
#[cfg(not(feature = "jolt"))]
fn a_build_without_jolt_says_how_to_get_it() {
    sandbox().run("cook level.gltf --payload jolt").exits(2).says("--features jolt");
}

#[test]
#[cfg(feature = "jolt")]
fn it_is_the_same_in_every_process_survives_signing_and_is_listed() {
    let sandbox = sandbox();
    // glibc fills fresh memory with this byte, which would show in any padding that Jolt saves.
    let cook = |fill: &str, options: &str| {
        let command = &mut sandbox.command(&format!("cook level.gltf --payload jolt {options}"));
        crate::sandbox::Ran::of(command.env("MALLOC_PERTURB_", fill)).exits(0);
        sandbox.read("level.hpk")
    };
    let first = cook("1", "--no-cache -j 1");
    assert!(["--no-cache --payload jolt", "--cache cache", "--cache cache"].iter().all(|it| cook("77", it) == first));

    sandbox.run("keygen release.key").exits(0);
    sandbox.run("sign level.hpk --key release.key").exits(0);
    sandbox.run("verify level.hpk --trust release.key.pub").exits(0);
    sandbox.cook("level.gltf -o plain.hpk");
    let [full, plain] =
        ["level", "plain"].map(|name| sandbox.run(&format!("inspect {name}.hpk --json")).exits(0).json());
    assert_eq!((&full["shapes"], &plain["payloads"]), (&plain["shapes"], &serde_json::json!([])));
    let tag = full["payloads"][0]["tag"].as_str().unwrap();
    assert!(tag.starts_with("jolt-5.6.0") && sandbox.run("inspect level.hpk").stdout.contains(tag), "{tag}");
}
