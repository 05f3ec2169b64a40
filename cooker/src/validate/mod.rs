//! Turns any [`Description`] into one that can be cooked and that the runtime accepts.
//!
//! No fault stops it: what is faulty is reported and emptied or left out, so that later stages find theirs too. Shapes
//! refer only to earlier ones, so each pass is a loop over the list, however many leaves the compounds unfold to.

mod annotations;
mod bake;
mod budget;
mod dynamics;
mod geometry;
mod joints;
mod near_misses;
mod reach;
mod sheared;
#[cfg(test)]
mod tests;
mod values;
mod variants;

use glam::DVec3;

pub(crate) use self::values::over_nested;
use crate::description::Description;
use crate::description::Shared;
use crate::report::{Code, Diagnostic, Severity};
use crate::store::Memo;

/// What was found in the bulk data of valid geometries.
pub(crate) type Surveys = Memo<Shared, geometry::Survey>;

/// Gives a description with no shear, no illegal scale and no dynamic mesh, and the world scale of each of its shapes.
pub(crate) fn validate(
    mut description: Description,
    surveys: &Surveys,
    diagnostics: &mut Vec<Diagnostic>,
) -> (Description, Vec<DVec3>) {
    joints::check(&mut description, diagnostics);
    let bounds = values::check(&mut description, surveys, diagnostics);
    joints::drop_orphans(&mut description, diagnostics);
    dynamics::check(&mut description, diagnostics);
    annotations::check(&mut description, diagnostics);
    near_misses::check(&mut description, diagnostics);
    let mut variants = variants::legalise(&mut description, &bounds, diagnostics);
    let world_scales = reach::check(&mut description, &mut variants, diagnostics);

    if description.bodies.is_empty()
        && description.markers.is_empty()
        && diagnostics.iter().all(|found| found.severity < Severity::Error)
    {
        let help =
            "Place a shape with a body, or check the collision marks. Shapes alone can still be spawned by name.";
        diagnostics.push(Diagnostic::warning(Code::NoBodies, "the pack has no bodies", help));
    }
    (description, world_scales)
}
