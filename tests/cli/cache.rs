//! The cook cache, and what is left after a cooker is killed or cannot write.

use std::fs;
use std::path::PathBuf;
use std::process::Stdio;
use std::time::Instant;

use serde_json::Value;

use crate::level::Level;
#[cfg(unix)]
use crate::sandbox::Ran;
use crate::sandbox::{Sandbox, codes};

const COOK: &str = "level.gltf --cache cache";

fn sandbox_with(level: &Level) -> Sandbox {
    let sandbox = Sandbox::new();
    level.save(&sandbox, ".");
    sandbox
}

fn cooked_and_reused(line: &Value) -> [&Value; 2] {
    [&line["shapes"]["cooked"], &line["shapes"]["reused"]]
}

fn entries(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.path("cache")).unwrap().map(|file| file.unwrap().path());
    files.filter(|file| file.extension().is_some_and(|ending| ending == "shape")).collect()
}

#[test]
fn moving_cooks_nothing_and_editing_one_mesh_cooks_one_shape() {
    let mut level = Level::new(5, 4);
    let sandbox = sandbox_with(&level);
    assert_eq!(cooked_and_reused(&sandbox.cook("level.gltf")), [5, 0]);
    for (height, counts) in [(3.0, [0, 5]), (9.0, [1, 4])] {
        (level.spacing, level.heights[2]) = (7.0, height);
        level.save(&sandbox, ".");
        assert_eq!(cooked_and_reused(&sandbox.cook("level.gltf")), counts);
        assert!(sandbox.read("level.hpk") == sandbox.cold_cook("level.gltf"));
    }
}

#[test]
fn a_warm_cook_repeats_the_warnings_and_new_settings_miss() {
    let sandbox = sandbox_with(&Level { heights: vec![0.0], ..Level::new(1, 2) });
    for counts in [[1, 0], [0, 1]] {
        let line = sandbox.cook("level.gltf --unmarked hull");
        assert_eq!(cooked_and_reused(&line), counts);
        assert_eq!(codes(&line, "warning"), ["flat-hull"]);
    }
    assert_eq!(cooked_and_reused(&sandbox.cook("level.gltf --unmarked mesh")), [1, 0]);
}

#[test]
fn the_shared_cache_needs_its_feature_and_keys_that_exist() {
    let sandbox = sandbox_with(&Level::new(1, 2));
    if cfg!(not(feature = "remote-cache")) {
        sandbox.run("cook level.gltf --remote-cache s3://cache").exits(2).says("--features remote-cache");
    }
    sandbox.write("hullpack.toml", "[remote_cache]\nsigners = ['keys/gone.pub']\n");
    sandbox.run("cook level.gltf").exits(1).says("`signers` names no key").says("hullpack.toml:2:12");
}

#[test]
fn damaged_entries_are_cooked_again() {
    let sandbox = sandbox_with(&Level::new(4, 4));
    sandbox.cook(COOK);
    let files = entries(&sandbox);
    let mut flipped = fs::read(&files[0]).unwrap();
    *flipped.last_mut().unwrap() ^= 1;
    fs::write(&files[0], flipped).unwrap();
    fs::write(&files[1], "").unwrap();
    fs::copy(&files[3], &files[2]).unwrap();

    let line = sandbox.cook(COOK);
    assert_eq!(cooked_and_reused(&line), [3, 1]);
    assert!(codes(&line, "note").contains(&"cache-fault"));
    assert!(sandbox.read("level.hpk") == sandbox.cold_cook("level.gltf"));
    assert_eq!(cooked_and_reused(&sandbox.cook(COOK)), [0, 4]);
}

#[test]
fn the_limit_removes_the_oldest_entries_and_clearing_spares_other_files() {
    let mut level = Level::new(8, 8);
    let sandbox = sandbox_with(&level);
    sandbox.cook(COOK);
    let size =
        || entries(&sandbox).iter().map(|file| file.metadata().unwrap().len().next_multiple_of(4096)).sum::<u64>();
    let limit = size() * 3 / 2;
    for file in entries(&sandbox) {
        fs::File::options().append(true).open(file).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    }
    level.heights.iter_mut().for_each(|height| *height += 0.5);
    level.save(&sandbox, ".");
    sandbox.cook(&format!("{COOK} --cache-limit {limit}"));
    assert!(size() <= limit);
    assert_eq!(cooked_and_reused(&sandbox.cook(COOK)), [0, 8]);

    sandbox.write("cache/notes.shape", "mine");
    sandbox.run("cache --clear --cache cache").exits(0);
    assert_eq!(entries(&sandbox), [sandbox.path("cache/notes.shape")]);
}

#[test]
fn cookers_that_start_together_share_the_cache_and_the_development_key() {
    let sandbox = sandbox_with(&Level::new(20, 8));
    let start = |n| sandbox.command(&format!("cook {COOK} -o {n}.hpk --json")).stdout(Stdio::piped()).spawn().unwrap();
    for (n, cooker) in [0, 1, 2, 3].map(start).into_iter().enumerate() {
        let line: Value = serde_json::from_slice(&cooker.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(codes(&line, "note"), ["development-key"], "{line}");
        assert!(sandbox.read(&format!("{n}.hpk")) == sandbox.cold_cook("level.gltf"));
    }
}

#[test]
fn a_cache_that_cannot_be_written_fails_no_cook() {
    let sandbox = sandbox_with(&Level::new(2, 2));
    sandbox.write("cache", "a file is in the way");
    assert!(
        codes(&sandbox.run(&format!("cook {COOK} --strict --json")).exits(0).json(), "note").contains(&"cache-fault")
    );
}

#[test]
fn killing_the_cooker_at_any_moment_damages_nothing() {
    const KILLS: u32 = 12;
    let mut level = Level::new(24, 12);
    let sandbox = sandbox_with(&level);
    let started = Instant::now();
    sandbox.cook(COOK);
    let whole_cook = started.elapsed();

    for kill in 1..=KILLS {
        let old = sandbox.read("level.hpk");
        level.heights.iter_mut().for_each(|height| *height += 1.0 / 64.0);
        level.save(&sandbox, ".");
        let mut cooker = sandbox.command(&format!("cook {COOK} --json")).stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(whole_cook * kill / KILLS);
        cooker.kill().unwrap();
        cooker.wait().unwrap();

        let left = sandbox.read("level.hpk");
        assert_eq!(codes(&sandbox.cook(COOK), "note"), ["development-key"]);
        assert!(left == old || left == sandbox.read("level.hpk"));
    }
    assert!(sandbox.read("level.hpk") == sandbox.cold_cook("level.gltf"));
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_halfway_damages_nothing() {
    let sandbox = sandbox_with(&Level::new(1, 2));
    sandbox.cook(COOK);
    let old = sandbox.read("level.hpk");
    Level::new(2, 30).save(&sandbox, ".");

    // Files may grow to four blocks, and then writes fail as on a full disk.
    let script = format!("trap '' XFSZ; ulimit -f 4; exec \"$0\" cook {COOK}");
    let ran = Ran::of(sandbox.program("sh").args(["-c", &script, env!("CARGO_BIN_EXE_hullpack")]));
    ran.exits(1).says("error[write-failed]").says("note[cache-fault]");
    assert!(sandbox.read("level.hpk") == old);
    let files = [".", "cache"].into_iter().flat_map(|folder| fs::read_dir(sandbox.path(folder)).unwrap());
    assert!(!files.flatten().any(|file| file.file_name().to_string_lossy().starts_with(".hullpack-")));
    assert_eq!(codes(&sandbox.cook(COOK), "note"), ["development-key"]);
}

#[test]
fn the_two_versions_of_meshes_share_a_cache_and_are_never_mixed_up() {
    let sandbox = Sandbox::new();
    sandbox.write("level.glb", Level::new(3, 4).glb());
    let cook = |options: &str| {
        sandbox.cook(&format!("level.glb {options}"));
        sandbox.read("level.hpk")
    };
    let (second, first) = (cook(""), cook("--mesh-version 1"));
    assert!(first != second && first == cook("--mesh-version 1 --no-cache") && second == cook("--mesh-version 2"));
    sandbox.run("cook level.glb --mesh-version 3").exits(2).says("[possible values: 1, 2]");
}
