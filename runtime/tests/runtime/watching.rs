//! The watcher that feeds reloads. That a thousand of them leak nothing is tested with the Rapier backend.

use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, thread};

use hullpack::{PackErrorKind, PackWatcher, World};
use hullpack_cooker::{Cooker, SigningKey};

use crate::support::*;

const SOON: Duration = Duration::from_secs(30);

fn floor_at(height: f32) -> Vec<u8> {
    cooker().cook(&floors(&[("floor", height, 0.0)])).unwrap().to_bytes()
}

fn publish(path: &Path, bytes: &[u8]) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path.with_extension("new"), bytes).unwrap();
    // Windows lets nothing be renamed onto a mapped file.
    if cfg!(windows) && path.exists() {
        fs::rename(path, path.with_extension(fastrand::u64(..).to_string())).unwrap();
    }
    fs::rename(path.with_extension("new"), path).unwrap();
}

fn published() -> (tempfile::TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("packs/level.hpk");
    publish(&path, &floor_at(1.0));
    (folder, path)
}

#[test]
fn a_bad_pack_is_reported_once_and_changes_nothing_and_the_next_good_one_is_applied() {
    let (_folder, path) = published();
    let (pack, mut watcher) = PackWatcher::open(&path, &trust()).unwrap();
    let mut world = World::new();
    let level = world.instantiate(&pack).unwrap();

    let foreign = Cooker::new(SigningKey::from_seed([8; 32])).cook(&floors(&[("floor", 2.0, 0.0)])).unwrap();
    publish(&path, &foreign.to_bytes());
    assert!(matches!(watcher.wait(SOON).unwrap().unwrap_err().kind(), PackErrorKind::UntrustedKey(_)));

    // Opening alone does not read this byte.
    let mut damaged = floor_at(2.0);
    let vertex = damaged.windows(4).rposition(|window| window == (-2.0_f32).to_le_bytes()).unwrap();
    damaged[vertex] ^= 1;
    publish(&path, &damaged);
    assert!(matches!(watcher.wait(SOON).unwrap().unwrap_err().kind(), PackErrorKind::Format(_)));
    assert!(watcher.wait(Duration::from_millis(300)).is_none());
    assert_eq!(height_at(&world, 0.0, 0.0), Some(1.0));

    // Windows does not let a mapped file go.
    if cfg!(unix) {
        fs::remove_dir_all(path.parent().unwrap()).unwrap();
        assert!(matches!(watcher.wait(SOON).unwrap().unwrap_err().kind(), PackErrorKind::Io(_)));
    }
    publish(&path, &floor_at(3.0));
    let pack = loop {
        thread::sleep(Duration::from_millis(1));
        if let Some(pack) = watcher.poll() {
            break pack.unwrap();
        }
    };
    world.reload(level, &pack).unwrap();
    assert_eq!(height_at(&world, 0.0, 0.0), Some(3.0));
}

#[test]
fn the_cooker_replaces_a_pack_that_is_mapped_and_leaves_nothing_behind() {
    let (_folder, path) = published();
    let cook = |height| cooker().cook(&floors(&[("floor", height, 0.0)])).unwrap().publish(&path).unwrap();
    let (first, mut watcher) = PackWatcher::open(&path, &trust()).unwrap();
    let (mut behind, mut world) = (World::new(), World::new());
    behind.instantiate(&first).unwrap();
    let level = world.instantiate(&first).unwrap();
    for height in [2.0, 3.0, 4.0] {
        cook(height);
        world.reload(level, &watcher.wait(SOON).unwrap().unwrap()).unwrap();
        assert_eq!([&behind, &world].map(|world| height_at(world, 0.0, 0.0)), [Some(1.0), Some(height)]);
    }
    drop((first, behind));
    let files = || fs::read_dir(path.parent().unwrap()).unwrap().count();
    cook(5.0);
    assert!(files() <= if cfg!(windows) { 2 } else { 1 }, "only the version that the world still maps may stay");
}

#[test]
fn the_same_content_again_is_no_news() {
    let (_folder, path) = published();
    let (first, mut watcher) = PackWatcher::open(&path, &trust()).unwrap();
    publish(&path, &floor_at(1.0));
    assert!(watcher.wait(Duration::from_millis(100)).is_none());
    publish(&path, &floor_at(2.0));
    assert_ne!(watcher.wait(SOON).unwrap().unwrap().id(), first.id());
    publish(&path, &floor_at(1.0));
    assert_eq!(watcher.wait(SOON).unwrap().unwrap().id(), first.id());
}

#[test]
fn a_copy_survives_being_overwritten_in_two_halves() {
    let (_folder, path) = published();
    let (pack, mut watcher) = PackWatcher::open_copy(&path, &trust()).unwrap();
    let mut world = World::new();
    let level = world.instantiate(&pack).unwrap();
    let next = floor_at(2.0);
    fs::write(&path, &next[..next.len() / 2]).unwrap();
    assert!(watcher.wait(SOON).unwrap().is_err());
    assert_eq!(height_at(&world, 0.0, 0.0), Some(1.0));
    fs::write(&path, &next).unwrap();
    world.reload(level, &watcher.wait(SOON).unwrap().unwrap()).unwrap();
    assert_eq!(height_at(&world, 0.0, 0.0), Some(2.0));
}
