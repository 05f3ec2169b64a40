//! The state hash: a sum over the things of a world, so that a change takes one term out and puts one in.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::records::Record;
use super::wire::Writer;
use crate::backend::Backend;
use crate::body::{Body, BodyId, LevelId};
use crate::character::{Character, CharacterId};
use crate::joint::{Joint, JointId};
use crate::world::World;
use crate::world::journal::{Globals, Overlay};
use crate::world::level::Level;
use crate::world::rigs::Rig;

/// One term of the sum.
trait Term<Key>: Record {
    /// Tells its table from the others.
    const SEED: u64;

    /// Adds what its record leaves out.
    fn put_key(&self, key: Key, out: &mut Writer);
}

macro_rules! terms {
    ($($seed:literal: $thing:ty, $key:ty, $to_wire:expr;)*) => {$(
        impl Term<$key> for $thing {
            const SEED: u64 = $seed;

            fn put_key(&self, key: $key, out: &mut Writer) {
                let to_wire: fn(&Self, $key) -> (u64, u64) = $to_wire;
                out.put(&to_wire(self, key));
            }
        }
    )*};
}

terms! {
    0: Globals, (), |_, ()| (0, 0);
    1: Body, u32, |body, slot| (slot.into(), body.state.shape.fingerprint());
    2: BodyId, u32, |_, place| (place.into(), 0);
    3: Character, CharacterId, |_, id| (id.0, 0);
    4: Joint, JointId, |_, id| (id.0, 0);
    5: Level, LevelId, |_, id| (id.0, 0);
    6: Rig, u32, |_, slot| (slot.into(), 0);
}

#[derive(Default)]
struct Sum {
    total: u64,
    scratch: Writer,
}

impl Sum {
    fn term<K, T: Term<K>>(&mut self, key: K, thing: &T) -> u64 {
        thing.record(&mut self.scratch);
        thing.put_key(key, &mut self.scratch);
        xxh3_64_with_seed(&self.scratch.bytes, T::SEED)
    }

    fn replace<K: Copy, T: Term<K>>(&mut self, key: K, old: Option<&T>, new: Option<&T>) {
        let [old, new] = [old, new].map(|thing| thing.map_or(0, |thing| self.term(key, thing)));
        self.total = self.total.wrapping_sub(old).wrapping_add(new);
    }

    fn add<'a, K: Copy, T: Term<K> + 'a>(&mut self, things: impl Iterator<Item = (K, &'a T)>) {
        things.for_each(|(key, thing)| self.replace(key, None, Some(thing)));
    }

    fn update<'a, K: Copy, T: Term<K> + 'a>(&mut self, old: &Overlay<'_, K, T>, new: impl Fn(K) -> Option<&'a T>) {
        old.iter().for_each(|(&key, &old)| self.replace(key, old, new(key)));
    }
}

impl<B: Backend> World<B> {
    /// A hash of the bodies, characters, vehicles, joints, layers and levels, and of the ids to come, for finding a desync.
    ///
    /// It follows from that state alone, whatever the way there, the backend or the machine, but may differ between
    /// releases. The first call visits everything, and later ones only what has changed. It is not cryptographic.
    pub fn state_hash(&mut self) -> u64 {
        let (mut sum, bodies) = (Sum::default(), &self.stage.bodies);
        if let Some((earlier, total)) =
            self.hashed.as_ref().and_then(|(mark, total)| Some((self.earlier(mark)?, *total)))
        {
            sum.total = total;
            sum.replace((), Some(earlier.globals), None);
            sum.update(&earlier.bodies, |slot| bodies.at(slot));
            sum.update(&earlier.vacant, |place| bodies.vacant().get(place as usize));
            sum.update(&earlier.characters, |id| self.characters.get(id));
            sum.update(&earlier.joints, |id| self.joints.get(id));
            sum.update(&earlier.levels, |id| self.levels.get(&id));
            sum.update(&earlier.rigs, |slot| self.rigs.at(slot));
        } else {
            sum.add(bodies.iter().map(|body| (body.id.slot, body)));
            sum.add((0..).zip(bodies.vacant()));
            sum.add(self.characters().map(|character| (character.id, character)));
            sum.add(self.joints().map(|joint| (joint.id, joint)));
            sum.add(self.levels.iter().map(|(&id, level)| (id, level)));
            sum.add(self.rigs.iter());
        }
        sum.replace((), None, Some(&self.globals()));
        self.hashed = None;
        self.hashed = Some((self.mark(), sum.total));
        sum.total
    }
}
