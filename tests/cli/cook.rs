//! `cook` and `check`.

use std::fs;
use std::process::Stdio;

use crate::level::{Level, ball};
use crate::sandbox::{Ran, Sandbox, codes};

#[test]
fn the_bytes_depend_on_neither_threads_nor_folder() {
    let sandbox = Sandbox::new();
    let level = Level::new(3, 100);
    level.save(&sandbox, "here");
    level.save(&sandbox, "über/there");
    sandbox.cook("here/level.gltf --jobs 1 --no-cache");
    Ran::of(sandbox.command("cook level.gltf --jobs 8 --no-cache").current_dir(sandbox.path("über/there"))).exits(0);
    assert!(sandbox.read("here/level.hpk") == sandbox.read("über/there/level.hpk"));
}

#[test]
fn the_id_follows_collision_and_not_texture_container_or_signer() {
    let sandbox = Sandbox::new();
    let level = Level::new(2, 4);
    level.save(&sandbox, ".");
    let first = sandbox.cook("level.gltf");

    sandbox.write("snow.glb", Level { texture: "snow.png", ..level.clone() }.glb());
    sandbox.run("keygen studio.key").exits(0);
    let second = sandbox.cook("snow.glb --key studio.key");
    assert_eq!(first["id"], second["id"]);
    assert_ne!(first["signer"], second["signer"]);

    Level { spacing: 3.0, ..level }.save(&sandbox, ".");
    assert_ne!(first["id"], sandbox.cook("level.gltf")["id"]);
}

#[test]
fn the_summary_and_the_json_describe_the_pack() {
    let sandbox = Sandbox::new();
    sandbox.write("level.glb", Level::new(2, 4).glb());
    let ran = sandbox.run("cook level.glb").exits(0).says("note[development-key]");
    let pack = sandbox.open("level.hpk");
    let (id, signer) = (pack.id().to_string(), pack.signer().to_string());
    for words in ["level.glb -> level.hpk", "2 shapes (2 cooked, 0 reused), 2 bodies, 64 triangles", &id, &signer] {
        assert!(ran.stdout.contains(words), "{words} is not in {}", ran.stdout);
    }
    let line = sandbox.cook("level.glb");
    assert_eq!([&line["source"], &line["pack"], &line["id"]], ["level.glb", "level.hpk", &id]);
    assert_eq!([&line["bodies"], &line["bytes"]], [2, pack.as_bytes().len()]);
    assert_eq!(line["written"], false);
}

#[test]
fn a_failed_cook_leaves_the_old_pack() {
    let sandbox = Sandbox::new();
    let glb = Level::new(1, 4).glb();
    sandbox.write("level.glb", &glb);
    sandbox.cook("level.glb");
    let old = sandbox.read("level.hpk");

    sandbox.write("level.glb", &glb[..glb.len() / 2]);
    let line = sandbox.run("cook level.glb --json").exits(1).json();
    assert!(line["pack"].is_null() && line["id"].is_null() && !codes(&line, "error").is_empty());
    assert_eq!(line["diagnostics"][0]["file"], "level.glb");
    assert!(sandbox.read("level.hpk") == old);
}

#[test]
fn check_writes_nothing_and_strict_makes_warnings_errors() {
    let sandbox = Sandbox::new();
    sandbox.write("egg.shapes.json", ball(1.0, [1.0, 2.0, 1.0]));
    let checked = sandbox.run("check egg.shapes.json --json").exits(0).json();
    assert_eq!(codes(&checked, "warning"), ["illegal-scale"]);
    sandbox.run("cook egg.shapes.json --strict").exits(1).says("error[illegal-scale]").says("egg.shapes.json, `Ball`");
    assert!(!sandbox.path("egg.hpk").exists());
    assert_eq!(checked["id"], sandbox.cook("egg.shapes.json")["id"]);
}

#[test]
fn a_folder_gives_a_pack_for_each_input_and_one_fault_stops_no_other() {
    let sandbox = Sandbox::new();
    sandbox.write("levels/A.GLB", Level::new(1, 2).glb());
    sandbox.write("levels/broken.gltf", "{");
    sandbox.write("levels/props/ball.v2.shapes.json", ball(1.0, [1.0; 3]));
    sandbox.write("levels/._A.GLB", "a resource fork");
    sandbox.write("levels/notes.json", "{}");
    let lines = sandbox.run("cook levels levels/A.GLB -o packs --json").exits(1).json_lines();
    assert_eq!(lines.iter().map(|line| line["id"].is_string()).collect::<Vec<_>>(), [true, false, true]);
    assert_eq!(["packs/A.hpk", "packs/props/ball.v2.hpk"].map(|name| sandbox.open(name).body_count()), [1, 1]);
}

#[test]
fn no_output_replaces_another_or_a_source() {
    let sandbox = Sandbox::new();
    let level = Level::new(1, 2);
    level.save(&sandbox, ".");
    sandbox.write("level.glb", level.glb());
    sandbox.run("cook level.glb level.gltf").exits(1).says("level.hpk is already the pack of level.glb");
    sandbox.run("cook level.gltf -o level.bin").exits(1).says("write-failed");
    assert!(sandbox.read("level.bin") == level.buffer());
}

#[test]
fn paths_may_have_spaces_and_accents_in_every_command() {
    let sandbox = Sandbox::new();
    let level = Level::new(1, 2);
    sandbox.write("Mes niveaux/île 1.gltf", level.json(Some("donn%C3%A9es%201.bin")));
    sandbox.write("Mes niveaux/données 1.bin", level.buffer());
    let (pack, key, public) = ("prêts à livrer/île 1.hpk", "ma clé", "ma clé.pub");
    for arguments in [
        &["keygen", key][..],
        &["cook", "Mes niveaux", "-o", "prêts à livrer", "--key", key, "--cache", "mémoire cache"],
        &["sign", pack, "--key", key],
        &["verify", pack, "--trust", public],
        &["inspect", pack],
        &["diff", pack, pack, "--exit-code"],
        &["render", pack, "--size", "2x2", "-o", "vue d'été.png"],
        &["export", pack, "-o", "島 1.glb"],
        &["check", "島 1.glb"],
    ] {
        Ran::of(sandbox.command("").args(arguments)).exits(0);
    }
    assert!(sandbox.open(pack).body_count() == 1 && sandbox.path("vue d'été.png").exists());
}

#[test]
fn wrong_usage_is_status_2_and_a_missing_input_is_status_1() {
    let sandbox = Sandbox::new();
    for wrong in ["", "cook", "cook a.glb --jobs 0", "cook a.glb --unmarked all", "cook a.glb b.glb -o one.hpk"] {
        sandbox.run(wrong).exits(2);
    }
    sandbox.run("cook gone.glb").exits(1).says("unreadable-file").says("gone.glb");
    fs::create_dir(sandbox.path("empty")).unwrap();
    sandbox.run("cook empty").exits(1).says("holds no .gltf");
}

#[test]
fn control_characters_do_not_reach_the_terminal() {
    let sandbox = Sandbox::new();
    sandbox.write("a.shapes.json", r#"{"shapes": {"\u001b[2J\u202eball": {"sphere": {"radius": -1}}}}"#);
    let ran = sandbox.run("cook a.shapes.json").exits(1).says(r"\u{1b}[2J\u{202e}ball");
    assert!(!ran.stderr.contains('\u{1b}'));
    assert!(sandbox.run("cook a.shapes.json --json").exits(1).stdout.contains(r"\u001b[2J\u202eball"));
}

#[test]
fn output_into_a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.write("a.shapes.json", ball(1.0, [1.0; 3]));
    for arguments in ["cook a.shapes.json --json", "check a.shapes.json", "schema", "completions zsh", "man"] {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(Ran::of(sandbox.command(arguments).stdout(Stdio::from(closed))).exits(0).stderr, "");
    }
}

#[test]
fn a_depfile_lists_the_files_that_were_read_and_the_pack_is_never_older() {
    let sandbox = Sandbox::new();
    let level = Level::new(1, 2);
    level.save(&sandbox, "my $levels");
    sandbox.write("my $levels/hullpack.toml", "");
    let cook = || Ran::of(sandbox.command("cook -o out.hpk --depfile out.d").arg("my $levels/level.gltf")).exits(0);
    cook();
    let depfile = String::from_utf8(sandbox.read("out.d")).unwrap();
    let rule = depfile.lines().next().unwrap();
    assert!(rule.starts_with(r"out.hpk: my\ $$levels/level.gltf "), "{rule}");
    assert!(rule.contains(r"my\ $$levels/level.bin") && rule.matches("hullpack.toml").count() == 1, "{rule}");

    let pack = fs::File::options().append(true).open(sandbox.path("out.hpk")).unwrap();
    pack.set_modified(std::time::UNIX_EPOCH).unwrap();
    assert!(cook().stdout.contains("(unchanged)"));
    let modified = |name| fs::metadata(sandbox.path(name)).unwrap().modified().unwrap();
    assert!(modified("out.hpk") >= modified("my $levels/level.bin"));
}
