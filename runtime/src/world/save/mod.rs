//! Saving a world as bytes, and going back to it. `docs/snapshots.md` gives the format.

mod characters;
mod delta;
mod dynamics;
mod hash;
mod levels;
mod records;
mod rigs;
mod shapes;
mod simulation;
mod v1;
mod values;
mod wire;

use std::collections::{BTreeMap, HashSet};

use hullpack_schema::{Digest, Layer};

use super::commit::Patch;
use super::journal::Globals;
use super::level::Level;
use crate::backend::Backend;
use crate::body::{Body, BodyId, BodyTable, LayerId, LayerMask, Layers, LevelId};
use crate::character::{Character, CharacterSet};
use crate::dynamics::Triggers;
use crate::joint::Joint;
use crate::pack::{Pack, PackError};
use crate::world::{World, WorldError};
pub use delta::{Delta, DeltaError};
use dynamics::SavedDynamics;
use levels::{Instance, SavedLevel};
use simulation::Simulation;
use wire::{Reader, Tag, Writer, record};

/// Why a snapshot cannot be restored. The world is as it was.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SnapshotError {
    /// The bytes are something else.
    #[error("this is not a hullpack snapshot")]
    NotASnapshot,
    /// A later release wrote it.
    #[error("the snapshot has version {0}, which is newer than this runtime; update hullpack")]
    NewerVersion(u32),
    /// A later release wrote a section with this tag.
    #[error("the snapshot has a section `{0}`, which this runtime does not know; update hullpack")]
    UnknownSection(String),
    /// Its checksum is wrong.
    #[error("the snapshot is damaged or cut short; use another copy")]
    Damaged,
    /// Its checksum is right, but no world could have written it.
    #[error("the snapshot is malformed ({0}); use one that a world wrote")]
    Malformed(String),
    /// It has a level from the pack with this id, which was not given.
    #[error("the snapshot was taken with the pack {0}; restore it with that very pack")]
    MissingPack(Digest),
    /// It has a cooked shape that is in none of the packs.
    #[error("the snapshot uses the shape {name:?} ({id}), which these packs do not have; add the pack that it is from")]
    #[non_exhaustive]
    MissingShape {
        /// The shape's name, which may be empty.
        name: String,
        /// Its [`id`](crate::Shape::id).
        id: Digest,
    },
    /// One of the packs cannot be used.
    #[error(transparent)]
    Pack(#[from] PackError),
    /// This world's backend cannot hold one of its bodies or joints.
    #[error("this world cannot take the snapshot: {0}")]
    Refused(WorldError),
}

/// The section for the world's [tick](World::tick).
const TICK: Tag = *b"TICK";

fn malformed(fault: impl ToString) -> SnapshotError {
    SnapshotError::Malformed(fault.to_string())
}

fn require(holds: bool, fault: &str) -> Result<(), SnapshotError> {
    if holds { Ok(()) } else { Err(malformed(fault)) }
}

/// Which layers are freed, and which pinned.
#[derive(PartialEq)]
struct LayerUse {
    freed: LayerMask,
    pinned: LayerMask,
}

record!(LayerUse { freed, pinned });

impl LayerUse {
    const TAG: Tag = *b"LAYR";

    fn of(layers: &Layers) -> Self {
        Self { freed: layers.freed, pinned: layers.pinned }
    }

    fn apply(self, layers: &mut Layers) -> Result<(), SnapshotError> {
        let kept = self.pinned | LayerId::DEFAULT;
        (layers.freed, layers.pinned) = (self.freed, self.pinned);
        require(kept & self.freed == LayerMask::NONE, "a layer that is in use is freed")
    }

    /// What a snapshot without the section means: a layer that no level names must be the game's own.
    fn implied(layers: &Layers, levels: &BTreeMap<LevelId, Level>) -> Self {
        let named = layers.named_like(levels.values().flat_map(|level| level.blueprint.pack.layers()));
        let own = layers.slots().map(|(id, _)| id).filter(|&id| !named.contains(id));
        Self { freed: LayerMask::NONE, pinned: own.chain([LayerId::DEFAULT]).collect() }
    }
}

impl<B: Backend> World<B> {
    /// All that this world is, characters included, as bytes. Equal worlds give equal bytes.
    ///
    /// Cooked geometry is named by its hash, so the size follows the number of bodies and not of triangles.
    ///
    /// ```
    /// use hullpack::{Motion, NewBody, Primitive, Shape, Velocity, World};
    ///
    /// let mut world = World::new();
    /// let ball = NewBody::new(Shape::primitive(Primitive::Sphere { radius: 0.5 })?).with_motion(Motion::Kinematic);
    /// let ball = world.spawn(ball.with_velocity(Velocity::new([1.0, 0.0, 0.0], [0.0; 3])))?;
    /// let saved = world.snapshot();
    /// world.step(2.0);
    /// world.restore(&saved, [])?;
    /// assert_eq!(world.body(ball)?.pose().position.x, 0.0);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn snapshot(&self) -> Vec<u8> {
        let mut out = Writer::new();
        out.put(&self.origin).put(&self.next_level).put(&Vec::from_iter(self.levels.iter().map(SavedLevel::of)));
        out.put_all(self.stage.layers.slots().map(|(_, layer)| layer));
        out.put_shapes(self.bodies().map(|body| &body.state.shape));
        out.put(&self.stage.bodies.slot_count()).put_all(self.stage.bodies.vacant()).put_all(self.bodies());
        out.put_all(self.characters());
        let layer_use = LayerUse::of(&self.stage.layers);
        if layer_use != LayerUse::implied(&self.stage.layers, &self.levels) {
            out.put_section(LayerUse::TAG, &layer_use);
        }
        out.put_list_section(Instance::TAG, &Vec::from_iter(self.levels.iter().filter_map(Instance::of)));
        self.put_dynamics(&mut out);
        self.put_characters(&mut out);
        self.put_simulation(&mut out);
        self.tick().inspect(|tick| out.put_section(TICK, tick));
        rigs::put(&self.rigs, &mut out);
        out.finish()
    }

    /// Makes this the world that a [`snapshot`](Self::snapshot) was taken of, with the same ids and generations, so
    /// that the same calls give the same bits from here on. A backend that simulates finds its contacts anew, so its
    /// steps only come close to those of the original; a [checkpoint](Self::checkpoint) is exact there too.
    ///
    /// Levels and cooked shapes are looked for among this world's levels and in `packs`. Other content is refused.
    /// Ids and candidates from after the snapshot must be dropped, since they will be given out again. Entries of
    /// the feed that were not drained are dropped too.
    pub fn restore<'a>(
        &mut self,
        snapshot: &[u8],
        packs: impl IntoIterator<Item = &'a Pack>,
    ) -> Result<(), SnapshotError> {
        let mut input = Reader::new(snapshot)?;
        let packs = self.with_own_packs(packs);
        let (origin, next_level) = (input.take()?, input.take()?);
        let mut levels = levels::with_packs(input.take()?, &packs)?;
        let mut layers = checked_layers(&input.take::<Vec<_>>()?)?;
        input.take_shapes(&packs)?;
        let mut bodies = checked_bodies(&mut input, &layers)?;
        let mut characters = checked_characters(input.take()?, &layers)?;
        let layer_use = input.take_section(LayerUse::TAG)?.unwrap_or_else(|| LayerUse::implied(&layers, &levels));
        let instances = input.take_section(Instance::TAG)?.unwrap_or_default();
        let SavedDynamics { joints, destinations, inside } = dynamics::take(&mut input, &mut bodies, &layers)?;
        let visits = characters::take(&mut input, &mut characters)?;
        let (simulation, tick) = (Simulation::take(&mut input)?, input.take_section(TICK)?);
        let rigs = rigs::take(&mut input, &bodies)?;
        input.finish()?;
        levels::complete(&mut levels, instances, &mut bodies, next_level)?;
        layer_use.apply(&mut layers)?;
        require_layers(&layers, bodies.iter(), characters.iter())?;

        let in_use: HashSet<_> = levels.values().map(|level| level.blueprint.pack.id()).collect();
        let (slot_count, vacant) = (bodies.slot_count(), (0, bodies.vacant().to_vec()));
        let mut slots = bodies.into_slots();
        slots.resize(slot_count.max(self.stage.bodies.slot_count()) as usize, None);
        self.commit_patch(Patch {
            globals: Globals { origin, layers, slot_count, issued_joints: joints.issued, next_level },
            bodies: (0..).zip(slots).collect(),
            vacant,
            characters: replacing(
                self.characters().map(Character::id),
                characters.iter().map(|it| (it.id, it.clone())),
            ),
            joints: replacing(self.joints().map(Joint::id), joints.iter().map(|joint| (joint.id, joint.clone()))),
            rigs: replacing(self.rigs.iter().map(|(slot, _)| slot), rigs),
            levels: replacing(self.levels.keys().copied(), levels),
        })
        .map_err(SnapshotError::Refused)?;

        packs.iter().filter(|pack| in_use.contains(&pack.id())).for_each(|pack| self.registry.share(pack));
        simulation.inspect(|simulation| self.resume_simulation(simulation));
        self.step_report.lost.clear();
        self.happenings.events.clear();
        self.happenings.travels.clear();
        (self.destinations, self.triggers) = (destinations, Triggers::restored(&self.stage, inside));
        self.drain_feed().for_each(drop);
        (self.visits.inside, self.history.tick) = (visits, tick);
        self.history.cuts += 1;
        Ok(())
    }

    /// Some packs and those of its levels, each once.
    fn with_own_packs<'a>(&self, packs: impl IntoIterator<Item = &'a Pack>) -> Vec<Pack> {
        // Thousands of spawned prefabs may come from one pack.
        let mut seen = HashSet::new();
        let mut packs: Vec<Pack> = packs.into_iter().filter(|pack| seen.insert(pack.id())).cloned().collect();
        packs.extend(self.levels().map(|(_, pack)| pack).filter(|pack| seen.insert(pack.id())).cloned());
        packs
    }
}

/// The entries of a patch that leaves only the new ones.
fn replacing<K: Ord, V>(old: impl Iterator<Item = K>, new: impl IntoIterator<Item = (K, V)>) -> Vec<(K, Option<V>)> {
    let mut entries: BTreeMap<_, _> = old.map(|key| (key, None)).collect();
    entries.extend(new.into_iter().map(|(key, value)| (key, Some(value))));
    entries.into_iter().collect()
}

fn require_layers<'a>(
    layers: &Layers,
    bodies: impl Iterator<Item = &'a Body>,
    characters: impl Iterator<Item = &'a Character>,
) -> Result<(), SnapshotError> {
    let walkers = characters.map(|character| character.settings().layer);
    let mut used = bodies.flat_map(|body| body.state.layers().iter()).chain(walkers);
    require(used.all(|layer| layers.get(layer).is_some()), "a layer that is in use is freed or unknown")
}

fn checked_layers(saved: &[Layer]) -> Result<Layers, SnapshotError> {
    let mut layers = Layers::default();
    for (index, layer) in saved.iter().enumerate() {
        require(layers.define(layer).is_some_and(|id| id.index() == index), "a layer is out of place")?;
    }
    Ok(layers)
}

fn checked_bodies(input: &mut Reader<'_>, layers: &Layers) -> Result<BodyTable, SnapshotError> {
    let (slot_count, vacant, mut bodies): (u32, Vec<BodyId>, Vec<Body>) = (input.take()?, input.take()?, input.take()?);
    for body in &mut bodies {
        body.validate(layers).map_err(|fault| malformed(WorldError::of_fault(body, fault)))?;
    }
    // A slot that is neither has been used 2^32 times. No world has a thousand of those.
    require(slot_count as usize <= vacant.len() + bodies.len() + 1000, "it has too many slots")?;
    BodyTable::restored(slot_count, vacant, bodies).ok_or_else(|| malformed("an id is repeated or out of range"))
}

fn checked_characters(saved: Vec<Character>, layers: &Layers) -> Result<CharacterSet, SnapshotError> {
    let mut characters = CharacterSet::default();
    for character in saved {
        require(layers.accepts(character.settings().layer).is_some(), "a character's layer is unknown")?;
        require(character.state().check().is_ok(), "a character is too far away or too fast")?;
        characters.insert(character);
    }
    Ok(characters)
}
