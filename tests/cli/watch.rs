//! `watch`, through each way in which tools save.

use std::fs;
use std::io::{self, BufRead, BufReader, Write};
use std::path::MAIN_SEPARATOR;
use std::process::{Child, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::thread::{sleep, spawn};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::kit::edited;
use crate::level::{Level, ball};
use crate::read::assert_holds;
#[cfg(unix)]
use crate::sandbox::Ran;
use crate::sandbox::Sandbox;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(30);
const MOMENT: Duration = Duration::from_millis(80);

struct Watch<'a> {
    sandbox: &'a Sandbox,
    process: Child,
    lines: Receiver<Value>,
}

impl<'a> Watch<'a> {
    fn start(sandbox: &'a Sandbox, arguments: &str) -> Self {
        let mut process = sandbox.command(&format!("watch --json {arguments}")).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()), channel());
        spawn(move || {
            output.lines().map_while(Result::ok).try_for_each(|line| sender.send(serde_json::from_str(&line).unwrap()))
        });
        Self { sandbox, process, lines }
    }

    #[track_caller]
    fn until(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        std::iter::from_fn(|| self.lines.recv_timeout(PATIENCE).ok()).find(wanted).expect("the watcher fell silent")
    }

    #[track_caller]
    fn fails(&self) {
        self.until(|line| line["pack"].is_null());
    }

    /// Waits for the next pack, which must equal a cold cook.
    #[track_caller]
    fn cooks(&self, input: &str) -> Value {
        let line = self.until(|line| line["pack"].is_string());
        assert!(self.sandbox.read(line["pack"].as_str().unwrap()) == self.sandbox.cold_cook(input), "{line}");
        line
    }
}

impl Drop for Watch<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// Windows may refuse to remove or replace what the watcher is looking at in that instant.
#[track_caller]
fn insist(change: impl Fn() -> io::Result<()>) {
    let started = Instant::now();
    while let Err(error) = change() {
        assert!(cfg!(windows) && started.elapsed() < PATIENCE, "{error}");
        sleep(Duration::from_millis(1));
    }
}

fn glb(height: f32) -> Vec<u8> {
    Level { heights: vec![1.0, 2.0, height], ..Level::new(3, 4) }.glb()
}

fn follows_every_kind_of_save(options: &str) {
    let sandbox = Sandbox::new();
    let path = sandbox.path("level.glb");
    sandbox.write("level.glb", "broken from the start");
    let watch = Watch::start(&sandbox, &format!("level.glb {options}"));
    watch.fails();

    sandbox.write("level.glb", glb(3.0));
    watch.cooks("level.glb");

    sandbox.write("level.glb.tmp", glb(4.0));
    insist(|| fs::rename(sandbox.path("level.glb.tmp"), &path));
    assert_eq!(watch.cooks("level.glb")["shapes"]["cooked"], 1);

    insist(|| fs::remove_file(&path));
    sleep(MOMENT);
    sandbox.write("level.glb", glb(5.0));
    watch.cooks("level.glb");

    let (good, next, mut file) = (sandbox.read("level.hpk"), glb(6.0), fs::File::create(&path).unwrap());
    file.write_all(&next[..next.len() / 2]).unwrap();
    watch.fails();
    assert!(sandbox.read("level.hpk") == good);
    file.write_all(&next[next.len() / 2..]).unwrap();
    watch.cooks("level.glb");
}

#[test]
fn notifications_follow_every_kind_of_save() {
    follows_every_kind_of_save("");
}

#[test]
fn polling_follows_every_kind_of_save() {
    follows_every_kind_of_save("--poll=30");
}

#[test]
fn buffers_and_the_configuration_are_followed() {
    let sandbox = Sandbox::new();
    let mut level = Level::new(3, 4);
    sandbox.write("art/level.gltf", level.json(Some("../data/level.bin")));
    let watch = Watch::start(&sandbox, "art/level.gltf");
    watch.fails();
    for height in [1.0, 8.0] {
        level.heights[0] = height;
        sandbox.write("data/level.bin", level.buffer());
        watch.cooks("art/level.gltf");
    }

    // The new JSON would cook with the old buffer, so this shows that the watcher waits for the new one.
    let level = Level::new(2, 3);
    sandbox.write("art/level.gltf", level.json(Some("../data/level.bin")));
    sleep(MOMENT);
    sandbox.write("data/level.bin", level.buffer());
    watch.cooks("art/level.gltf");

    sandbox.write("hullpack.toml", "[[rule]]\nnodes = \"Hill0\"\ncollision = \"none\"\n");
    assert_eq!(watch.cooks("art/level.gltf")["bodies"], 1);
}

#[test]
fn a_folder_may_appear_gain_files_vanish_and_come_back() {
    let sandbox = Sandbox::new();
    let watch = Watch::start(&sandbox, "levels -o packs");
    watch.fails();
    sandbox.write("levels/a.glb", glb(3.0));
    assert_eq!(watch.cooks("levels/a.glb")["pack"], format!("packs{MAIN_SEPARATOR}a.hpk"));
    sandbox.write("levels/new/b.shapes.json", ball(1.0, [1.0; 3]));
    watch.cooks("levels/new/b.shapes.json");

    insist(|| fs::remove_dir_all(sandbox.path("levels")));
    watch.fails();
    assert_eq!(sandbox.open("packs/a.hpk").body_count(), 3);
    for height in [4.0, 5.0] {
        sandbox.write("levels/a.glb", glb(height));
        assert_eq!(watch.cooks("levels/a.glb")["pack"], format!("packs{MAIN_SEPARATOR}a.hpk"));
    }
    insist(|| fs::remove_dir_all(sandbox.path("packs")));
    watch.cooks("levels/a.glb");
}

#[test]
fn it_does_not_wake_itself_and_leaves_an_unchanged_pack_untouched() {
    let sandbox = Sandbox::new();
    sandbox.write("levels/a.glb", glb(3.0));
    let watch = Watch::start(&sandbox, "levels --cache levels/cache");
    watch.cooks("levels/a.glb");
    let modified = || sandbox.path("levels/a.hpk").metadata().unwrap().modified().unwrap();
    let first = modified();
    assert!(watch.lines.recv_timeout(4 * MOMENT).is_err());

    sandbox.write("levels/a.glb", glb(3.0));
    assert_eq!(watch.cooks("levels/a.glb")["written"], false);
    assert_eq!(modified(), first);
}

#[cfg(unix)]
#[test]
fn ctrl_c_stops_it_cleanly() {
    let sandbox = Sandbox::new();
    sandbox.write("a.glb", glb(3.0));
    let mut watch = Watch::start(&sandbox, "a.glb");
    watch.cooks("a.glb");
    Ran::of(sandbox.program("sh").args(["-c", &format!("kill -INT {}", watch.process.id())])).exits(0);
    assert_eq!(watch.process.wait().unwrap().code(), Some(0));
}

#[test]
fn a_write_that_failed_is_tried_again_without_a_save() {
    let sandbox = Sandbox::new();
    sandbox.write("level.glb", glb(3.0));
    sandbox.write("out", "a file is in the way");
    let watch = Watch::start(&sandbox, "level.glb -o out/level.hpk");
    watch.fails();
    insist(|| fs::remove_file(sandbox.path("out")));
    watch.cooks("level.glb");
}

#[test]
fn only_what_was_edited_is_cooked_even_without_a_cache_and_across_a_broken_save() {
    let sandbox = Sandbox::new();
    sandbox.write("level.glb", glb(3.0));
    let watch = Watch::start(&sandbox, "level.glb --no-cache");
    assert_eq!(watch.cooks("level.glb")["shapes"]["cooked"], 3);
    sandbox.write("level.glb", &glb(4.0)[..100]);
    watch.fails();
    sandbox.write("level.glb", glb(4.0));
    assert_eq!(watch.cooks("level.glb")["shapes"]["cooked"], 1);
}

#[test]
fn each_save_says_what_it_changed() {
    let sandbox = Sandbox::with_kit();
    let watch = Watch::start(&sandbox, "outpost.gltf");
    assert_eq!(watch.cooks("outpost.gltf")["changes"], Value::Null);

    sandbox.write("outpost.gltf", edited("Door", |door| door["extras"]["speed"] = 4.into()));
    let faster = json!([{"name": "gate_door", "changes": [{"key": "properties.speed", "old": 1.5, "new": 4}]}]);
    assert_holds(&watch.cooks("outpost.gltf")["changes"]["bodies"]["changed"], faster);

    sandbox.write("outpost.gltf", edited("Tile_B2", |tile| tile["translation"][1] = 1.into()));
    let changes = &watch.cooks("outpost.gltf")["changes"];
    assert_holds(&changes["bodies"]["changed"], json!([{"name": "Floor"}, {"name": "gate_door"}]));
}
