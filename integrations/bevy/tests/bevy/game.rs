//! A headless app, with a folder of assets into which the real cooker writes.

use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use bevy_app::{App, Last, TaskPoolPlugin};
use bevy_asset::{AssetPlugin, AssetServer, Handle};
use bevy_ecs::prelude::*;
use bevy_ecs::system::RunSystemOnce;
use bevy_math::{Dir3, Vec3};
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use bevy_transform::components::Transform;
use hullpack::Trust;
use hullpack_bevy::*;
use tempfile::TempDir;

pub(crate) struct Game {
    pub(crate) app: App,
    pub(crate) pack: Handle<CollisionPack>,
    pub(crate) level: Entity,
    folder: TempDir,
}

/// All the messages of one type that have not been taken.
#[derive(Resource)]
struct Heard<M>(Vec<M>);

fn hullpack(folder: &Path, arguments: &str) {
    let mut command = Command::new(env::var_os("HULLPACK").unwrap_or("hullpack".into()));
    let output = command.args(arguments.split(' ')).current_dir(folder).output().expect("HULLPACK names the cooker");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}

fn cook(folder: &Path, key: &str, edits: &[(&str, &str)]) {
    let source = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/../yard.shapes.json")).unwrap();
    let edited = edits.iter().fold(source, |source, (old, new)| source.replace(old, new));
    fs::write(folder.join("yard.shapes.json"), edited).unwrap();
    hullpack(folder, &format!("cook yard.shapes.json -o assets/yard.hpk --key {key} --no-cache"));
}

impl Game {
    /// Each update is one step of 1/64 s. The level has been asked for, and has not loaded yet.
    pub(crate) fn loading(collision: CollisionWorld, key: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        ["studio.key", "other.key"].into_iter().for_each(|key| hullpack(folder.path(), &format!("keygen {key}")));
        cook(folder.path(), key, &[]);
        let trust = Trust::key(fs::read_to_string(folder.path().join("studio.key.pub")).unwrap().parse().unwrap());

        let (mut app, file_path) = (App::new(), folder.path().join("assets").to_str().unwrap().to_owned());
        let assets = AssetPlugin { file_path, ..AssetPlugin::default() };
        app.add_plugins((TaskPoolPlugin::default(), TimePlugin, assets, HullpackPlugin::new(trust)));
        app.insert_resource(collision).insert_resource(TimeUpdateStrategy::FixedTimesteps(1));
        let pack = app.world().resource::<AssetServer>().load("yard.hpk");
        let level = app.world_mut().spawn(Level::new(pack.clone())).id();
        let mut game = Self { app, pack, level, folder };
        game.listen::<Refused>();
        game
    }

    pub(crate) fn with(collision: CollisionWorld) -> Self {
        let mut game = Self::loading(collision, "studio.key");
        game.until(|game| game.app.world().get::<LevelInstance>(game.level).is_some());
        game
    }

    pub(crate) fn new() -> Self {
        Self::with(CollisionWorld::default())
    }

    pub(crate) fn cook(&self, key: &str, edits: &[(&str, &str)]) {
        cook(self.folder.path(), key, edits);
    }

    pub(crate) fn run(&mut self, steps: usize) {
        (0..steps).for_each(|_| self.app.update());
    }

    #[track_caller]
    pub(crate) fn until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let started = Instant::now();
        while !is_done(self) {
            assert!(started.elapsed() < Duration::from_secs(60), "it never happened");
            thread::sleep(Duration::from_millis(5));
            self.app.update();
        }
    }

    pub(crate) fn listen<M: Message>(&mut self) {
        let keep = |mut messages: ResMut<Messages<M>>, mut heard: ResMut<Heard<M>>| heard.0.extend(messages.drain());
        self.app.insert_resource(Heard::<M>(Vec::new())).add_systems(Last, keep);
    }

    pub(crate) fn heard<M: Message>(&mut self) -> Vec<M> {
        std::mem::take(&mut self.app.world_mut().resource_mut::<Heard<M>>().0)
    }

    /// Waits for a refusal, and gives its entity.
    #[track_caller]
    pub(crate) fn refusal(&mut self, words: &str) -> Entity {
        self.until(|game| !game.app.world().resource::<Heard<Refused>>().0.is_empty());
        let Refused { entity, error, .. } = self.heard().remove(0);
        assert!(error.to_string().contains(words), "{error}");
        entity
    }

    pub(crate) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    pub(crate) fn find(&mut self, name: &str) -> Option<Entity> {
        let mut named = self.app.world_mut().query::<(Entity, &Name)>();
        named.iter(self.app.world()).find(|(_, its)| its.as_str() == name).map(|(entity, _)| entity)
    }

    pub(crate) fn get<C: Component>(&self, entity: Entity) -> &C {
        self.app.world().get(entity).unwrap()
    }

    pub(crate) fn edit<C: Component<Mutability = bevy_ecs::component::Mutable>>(
        &mut self,
        entity: Entity,
    ) -> Mut<'_, C> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub(crate) fn position(&self, entity: Entity) -> Vec3 {
        self.get::<Transform>(entity).translation
    }

    pub(crate) fn collision(&mut self) -> Mut<'_, CollisionWorld> {
        self.app.world_mut().resource_mut()
    }

    pub(crate) fn ask<T: 'static>(&mut self, query: impl Fn(SpatialQuery) -> T + Send + Sync + 'static) -> T {
        self.app.world_mut().run_system_once(query).unwrap()
    }

    /// What a ray from above meets, and at which height.
    pub(crate) fn top(&mut self, x: f32, z: f32) -> Option<(Entity, f32)> {
        let hit =
            self.ask(move |query| query.cast_ray(Vec3::new(x, 16.0, z), Dir3::NEG_Y, 99.0, SpatialFilter::default()));
        hit.map(|hit| (hit.entity, hit.point.y))
    }
}
