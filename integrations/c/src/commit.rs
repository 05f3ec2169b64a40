//! Changing a body: edit a copy of its state on any thread, and then commit that.

use std::ffi::c_char;

use hullpack::{Batch, Candidate};

use crate::body::{HP_BODY_TRIGGER, HP_BODY_UNWALKABLE, MOTIONS};
use crate::handle::{Handle, HpCandidate, HpShape, HpWorld, unpoisoned};
use crate::memory::{self, Output};
use crate::shape::{HpMaterial, HpPart};
use crate::status::{HpStatus, Result, guard};
use crate::values::{self, HpBody, HpTransform, HpVec3, decode, split_flags};

/// A candidate and its world, in which alone its body's id means that body.
pub(crate) struct Draft {
    world: HpWorld,
    candidate: Candidate,
}

fn edit(candidate: HpCandidate, change: impl FnOnce(&mut Candidate) -> Result<&mut Candidate>) -> HpStatus {
    guard(|| change(&mut unpoisoned(candidate.get()?.lock())?.candidate).map(drop))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_candidate_create(world: HpWorld, body: HpBody, candidate: *mut HpCandidate) -> HpStatus {
    guard(|| {
        let draft = Draft { world, candidate: world.read(|world| Ok(world.candidate(body.into())?))? };
        Output::one(candidate)?.give(HpCandidate::new(draft))
    })
}

/// A candidate is released whether or not it was committed.
#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_release(candidate: HpCandidate) -> HpStatus {
    guard(|| candidate.release())
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_set_shape(candidate: HpCandidate, shape: HpShape) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.set_shape(shape.shape()?)))
}

/// A negative one mirrors.
#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_set_scale(candidate: HpCandidate, scale: HpVec3) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.set_scale(scale)))
}

/// Overrides all materials of the shape. Null gives them back.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_candidate_set_material(candidate: HpCandidate, material: *const HpMaterial) -> HpStatus {
    let read = || (!material.is_null()).then(|| memory::read(material)?.read()).transpose();
    edit(candidate, |candidate| Ok(candidate.set_material(read()?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_set_layer(candidate: HpCandidate, layer: u32) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.set_layer(values::layer(layer)?)))
}

/// One of HP_MOTION_*.
#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_set_motion(candidate: HpCandidate, motion: u32) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.set_motion(decode(motion, MOTIONS, "motion")?)))
}

/// Any of HP_BODY_*.
#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_set_flags(candidate: HpCandidate, flags: u32) -> HpStatus {
    edit(candidate, |candidate| {
        let [trigger, is_unwalkable] = split_flags(flags, [HP_BODY_TRIGGER, HP_BODY_UNWALKABLE])?;
        Ok(candidate.set_trigger(trigger).set_walkable(!is_unwalkable))
    })
}

/// 0 takes it from the shape.
#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_set_mass(candidate: HpCandidate, mass: f32) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.set_mass(Some(mass).filter(|&mass| mass != 0.0))))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_candidate_add_part(candidate: HpCandidate, part: *const HpPart) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.add_part(memory::read(part)?.read()?)?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_candidate_move_part(
    candidate: HpCandidate,
    name: *const c_char,
    transform: *const HpTransform,
) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.move_part(memory::text(name)?, memory::read(transform)?.into())?))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_candidate_remove_part(candidate: HpCandidate, name: *const c_char) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.remove_part(memory::text(name)?).map(|_| candidate)?))
}

/// The same for a part without a name, such as a piece of a decomposition. HpLeaf has its index.
#[unsafe(no_mangle)]
pub extern "C" fn hp_candidate_remove_part_at(candidate: HpCandidate, index: u32) -> HpStatus {
    edit(candidate, |candidate| Ok(candidate.remove_part_at(index as usize).map(|_| candidate)?))
}

/// Commits all of some candidates, or none. Each is refused if its body has had a commit since it was taken. They take
/// effect only after the backend's own shapes have been read back, and match.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn hp_world_commit(world: HpWorld, candidates: *const HpCandidate, count: usize) -> HpStatus {
    guard(|| {
        let mut batch = Batch::new();
        for handle in memory::read_all(candidates, count)? {
            let draft = handle?.get()?;
            let draft = unpoisoned(draft.lock())?;
            if draft.world != world {
                return Err(HpStatus::InvalidHandle.because("a candidate was taken from another world"));
            }
            batch.change(draft.candidate.clone());
        }
        world.write(|world| Ok(world.commit_batch(batch).map(drop)?))
    })
}
