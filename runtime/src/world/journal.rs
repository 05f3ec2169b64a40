//! The journal: what the world held before each change, for as long as something may ask.
//!
//! ```text
//!  mark          mark                mark
//!   |    page     |       page        |   open page    now
//!   +-------------+-------------------+-----------------+
//! ```
//!
//! A page has the *image* of each body, character, joint, rig and level that changed after its mark, as that was at the mark.
//! So the world at a mark is the present one, overlaid with the earliest image of each. Checkpoints, recorded ticks
//! and the state hash are all marks, and each costs what has changed since. The journal only grows forward: a rewind
//! is one more change. A page whose mark is dropped joins the one before it, so an old mark costs no memory per tick.

use std::collections::BTreeMap;
use std::hash::Hash;
use std::sync::{Arc, Weak};

use glam::DVec3;

use super::World;
use super::level::Level;
use super::rigs::Rig;
use crate::backend::Backend;
use crate::body::{Body, BodyId, Layers, LevelId};
use crate::character::{Character, CharacterId};
use crate::joint::{Joint, JointId};
use crate::journal::{Before, Images};

/// A moment that the journal can go back to, for as long as a clone of this lives.
#[derive(Clone)]
pub(super) struct Mark(Arc<()>);

/// What a world has once. It is so small that each page has all of it.
#[derive(Clone)]
pub(super) struct Globals {
    pub(super) origin: DVec3,
    pub(super) layers: Layers,
    pub(super) slot_count: u32,
    pub(super) issued_joints: u64,
    pub(super) next_level: u64,
}

#[derive(Default)]
pub(super) struct Journal {
    /// The last is open, and its images are still with the tables that note them.
    pages: Vec<Page>,
    pub(super) levels: Before<LevelId, Level>,
}

struct Page {
    mark: Weak<()>,
    globals: Globals,
    images: AllImages,
}

#[derive(Default)]
struct AllImages {
    bodies: Images<u32, Body>,
    vacant: Images<u32, BodyId>,
    characters: Images<CharacterId, Character>,
    joints: Images<JointId, Joint>,
    rigs: Images<u32, Rig>,
    levels: Images<LevelId, Level>,
}

impl AllImages {
    fn absorb(&mut self, later: Self) {
        fn absorb<K: Hash + Eq, V>(earlier: &mut Images<K, V>, later: Images<K, V>) {
            later.into_iter().for_each(|(key, image)| _ = earlier.entry(key).or_insert(image));
        }
        absorb(&mut self.bodies, later.bodies);
        absorb(&mut self.vacant, later.vacant);
        absorb(&mut self.characters, later.characters);
        absorb(&mut self.joints, later.joints);
        absorb(&mut self.rigs, later.rigs);
        absorb(&mut self.levels, later.levels);
    }
}

/// What the keys that have been touched since a mark held then. Some may hold the same now.
pub(super) type Overlay<'a, K, V> = BTreeMap<K, Option<&'a V>>;

/// How the world at a mark differs from the present one.
pub(super) struct Earlier<'a> {
    pub(super) globals: &'a Globals,
    /// By slot.
    pub(super) bodies: Overlay<'a, u32, Body>,
    /// By the place in the list of vacant ids. That is a stack, so these places are its top.
    pub(super) vacant: Overlay<'a, u32, BodyId>,
    pub(super) characters: Overlay<'a, CharacterId, Character>,
    pub(super) joints: Overlay<'a, JointId, Joint>,
    pub(super) rigs: Overlay<'a, u32, Rig>,
    pub(super) levels: Overlay<'a, LevelId, Level>,
}

impl Journal {
    /// The pages from a mark on, unless it is another journal's.
    fn since(&self, Mark(mark): &Mark) -> Option<&[Page]> {
        Some(&self.pages[self.pages.iter().rposition(|page| page.mark.as_ptr() == Arc::as_ptr(mark))?..])
    }
}

/// All the images of one table, the earliest first. A key may be repeated.
fn images<'a, K: Copy + Hash + Eq + 'a, V: Clone + 'a>(
    pages: &'a [Page],
    table: impl Fn(&'a AllImages) -> &'a Images<K, V>,
    open: &'a Before<K, V>,
) -> impl Iterator<Item = (K, Option<&'a V>)> {
    let all = pages.iter().map(move |page| table(&page.images)).chain(open.images());
    all.flatten().map(|(&key, image)| (key, image.as_ref()))
}

fn overlay<'a, K: Ord, V>(images: impl Iterator<Item = (K, Option<&'a V>)>) -> Overlay<'a, K, V> {
    let mut overlay = Overlay::new();
    images.for_each(|(key, image)| _ = overlay.entry(key).or_insert(image));
    overlay
}

impl<B: Backend> World<B> {
    pub(super) fn globals(&self) -> Globals {
        Globals {
            origin: self.origin,
            layers: self.stage.layers.clone(),
            slot_count: self.stage.bodies.slot_count(),
            issued_joints: self.joints.issued,
            next_level: self.next_level,
        }
    }

    /// Marks the present.
    pub(super) fn mark(&mut self) -> Mark {
        let mark = Mark(Arc::new(()));
        self.move_mark(&mark);
        mark
    }

    /// Moves a mark to the present, which must be as the world was at that mark. Its old pages are then free to go.
    pub(super) fn move_mark(&mut self, Mark(mark): &Mark) {
        let images = self.turn_page(true);
        let (mark, globals, pages) = (Arc::downgrade(mark), self.globals(), &mut self.journal.pages);
        if let Some(open) = pages.last_mut() {
            open.images = images;
        }
        pages.iter_mut().filter(|page| page.mark.ptr_eq(&mark)).for_each(|page| page.mark = Weak::new());
        pages.push(Page { mark, globals, images: AllImages::default() });
        self.sweep_journal();
    }

    /// Forgets what no living mark needs, and stops noting changes when there is none.
    pub(super) fn sweep_journal(&mut self) {
        let (pages, is_marked) = (&mut self.journal.pages, |page: &Page| page.mark.strong_count() > 0);
        let Some(first) = pages.iter().position(is_marked) else {
            if !std::mem::take(pages).is_empty() {
                self.turn_page(false);
            }
            return;
        };
        pages.drain(..first);
        let open = pages.pop();
        pages.dedup_by(|later, earlier| {
            let is_dropped = !is_marked(later);
            if is_dropped {
                earlier.images.absorb(std::mem::take(&mut later.images));
            }
            is_dropped
        });
        pages.extend(open);
    }

    /// After a level has gone or changed, lets go of the images that would keep its old pack mapped for nothing.
    pub(super) fn release_shapes(&mut self) {
        if self.hashed.is_some() {
            self.state_hash();
        }
        self.sweep_journal();
    }

    fn turn_page(&mut self, is_on: bool) -> AllImages {
        AllImages {
            bodies: self.stage.bodies.before.turn(is_on),
            vacant: self.stage.bodies.vacant_before.turn(is_on),
            characters: self.characters.before.turn(is_on),
            joints: self.joints.before.turn(is_on),
            rigs: self.rigs.before.turn(is_on),
            levels: self.journal.levels.turn(is_on),
        }
    }

    /// `None` if the mark is another world's.
    pub(super) fn earlier(&self, mark: &Mark) -> Option<Earlier<'_>> {
        let (pages, bodies) = (self.journal.since(mark)?, &self.stage.bodies);
        Some(Earlier {
            globals: &pages[0].globals,
            bodies: overlay(images(pages, |all| &all.bodies, &bodies.before)),
            vacant: overlay(images(pages, |all| &all.vacant, &bodies.vacant_before)),
            characters: overlay(images(pages, |all| &all.characters, &self.characters.before)),
            joints: overlay(images(pages, |all| &all.joints, &self.joints.before)),
            rigs: overlay(images(pages, |all| &all.rigs, &self.rigs.before)),
            levels: overlay(images(pages, |all| &all.levels, &self.journal.levels)),
        })
    }

    /// As [`earlier`](Self::earlier), for those slots of bodies alone that `is_wanted` picks.
    pub(super) fn earlier_bodies(&self, mark: &Mark, is_wanted: impl Fn(u32) -> bool) -> Overlay<'_, u32, Body> {
        let pages = self.journal.since(mark).unwrap_or_default();
        overlay(images(pages, |all| &all.bodies, &self.stage.bodies.before).filter(|&(slot, _)| is_wanted(slot)))
    }
}
