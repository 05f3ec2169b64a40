//! No command destroys a file, and depfiles name any file.

use std::fs;

use crate::level::{Level, ball};
#[cfg(unix)]
use crate::sandbox::Ran;
use crate::sandbox::Sandbox;

#[test]
fn no_output_replaces_a_file_of_another_kind() {
    let sandbox = Sandbox::new();
    let level = Level::new(1, 2);
    level.save(&sandbox, "other");
    sandbox.write("level.gltf", level.json(Some("vertices")));
    sandbox.write("vertices", level.buffer());
    sandbox.write("a.glb", level.glb());
    sandbox.write("ball.shapes.json", ball(1.0, [1.0; 3]));
    sandbox.write("hullpack.toml", "[limits]");
    sandbox.run("keygen secret").exits(0);
    sandbox.cook("a.glb");

    let precious =
        ["a.glb", "other/level.gltf", "other/level.bin", "ball.shapes.json", "hullpack.toml", "secret", "secret.pub"];
    let cooks = ["cook level.gltf -o", "cook level.gltf --depfile"];
    let readers = ["export a.hpk -o", "render a.hpk --size 8x8 -o"];
    let pairs = cooks.iter().chain(&readers).flat_map(|command| precious.map(|file| (command, file)));
    for (command, file) in pairs.chain(cooks.iter().map(|command| (command, "vertices"))).chain([(&cooks[1], "a.hpk")])
    {
        let before = sandbox.read(file);
        sandbox.run(&format!("{command} {file}")).exits(1).says("would replace");
        assert!(sandbox.read(file) == before, "{command} {file}");
    }
    sandbox.run("cook level.gltf --depfile ./level.hpk").exits(1).says("also the pack");
    assert!(!sandbox.path("level.hpk").exists(), "a pack was cooked before its outputs were checked");

    // Each may replace its own kind, under any name.
    for (command, file) in cooks.iter().chain(&readers).zip(["pack.bin", "deps.txt", "out.glb", "out.png"]) {
        sandbox.run(&format!("{command} {file}")).exits(0);
        sandbox.run(&format!("{command} {file}")).exits(0);
    }
}

#[test]
fn packs_that_differ_only_in_letter_case_clash() {
    let sandbox = Sandbox::new();
    sandbox.write("a/Level.shapes.json", ball(1.0, [1.0; 3]));
    sandbox.write("b/level.shapes.json", ball(2.0, [1.0; 3]));
    sandbox.run("cook a b -o packs").exits(1).says("on Windows and macOS");
    assert_eq!(fs::read_dir(sandbox.path("packs")).unwrap().count(), 1);
}

#[cfg(unix)]
#[test]
fn a_name_that_make_or_ninja_would_misread_is_listed_as_a_link() {
    let sandbox = Sandbox::new();
    Level::new(1, 2).save(&sandbox, "Tom's a;b|c&d");
    Ran::of(sandbox.command("cook -o out.hpk --depfile out.d").arg("Tom's a;b|c&d/level.gltf")).exits(0);
    let depfile = String::from_utf8(sandbox.read("out.d")).unwrap();
    assert!(!depfile.contains([';', '|', '&', '\'', '\\']), "{depfile}");
    let listed: Vec<_> = depfile.lines().next().unwrap().split(' ').skip(1).map(|link| sandbox.read(link)).collect();
    assert!(listed == ["gltf", "bin"].map(|ending| sandbox.read(&format!("Tom's a;b|c&d/level.{ending}"))));
}

#[cfg(unix)]
#[test]
fn control_characters_in_paths_never_reach_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("a\u{1b}[2J.shapes.json", ball(1.0, [1.0; 3]));
    for arguments in [
        "cook a\u{1b}[2J.shapes.json",
        "inspect a\u{1b}[2J.hpk",
        "verify a\u{1b}[2J.hpk",
        "inspect \u{1b}",
        "cache --cache \u{1b}",
    ] {
        let ran = sandbox.run(arguments);
        assert!(!(ran.stdout + &ran.stderr).contains('\u{1b}'), "{arguments:?}");
    }
}
