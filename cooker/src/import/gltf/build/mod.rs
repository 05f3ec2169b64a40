//! Turns a plan into the shapes, bodies, joints and markers of a description.

mod bodies;
mod joints;
mod kept;
mod places;
mod shapes;
mod sources;

use self::bodies::BodyBuilder;
use self::joints::{JointBuilder, Made};
use self::kept::Kept;
pub(super) use self::places::Places;
use self::shapes::ShapeBuilder;
use super::Meshes;
use super::marks::physics::Shapes;
use super::marks::plan::Planned;
use crate::import::Imported;
use crate::import::unique::UniqueNames;
use crate::report::Gate;
use crate::{Description, Diagnostic, MarkerDescription};

pub(super) fn describe(places: Places, declared: &Shapes, planned: &Planned, memo: &Meshes, imported: &mut Imported) {
    let (Places { context, marks }, Imported { description, diagnostics, gates, .. }) = (places, imported);
    let colliders = &planned.colliders;
    if let Err(fault) = bodies::check_limits(places, colliders) {
        return diagnostics.push(*fault);
    }
    let (names, kept) = (&mut UniqueNames::default(), &mut Kept::read(context));
    let meshes = &sources::decode(context, memo, declared, colliders, diagnostics);
    let shapes = ShapeBuilder { context, declared, meshes, names, description, diagnostics }.build(colliders);
    let mut made = (!planned.joints.is_empty()).then(Made::default);
    BodyBuilder { places, declared, shape_names: names, kept, made: made.as_mut(), description, diagnostics }
        .build(colliders, &shapes);
    if let Some(made) = &made {
        JointBuilder { places, made, description, diagnostics }.build(planned);
    }
    add_markers(places, kept, description, diagnostics);
    diagnostics.extend(kept.lost(marks));

    if marks.iter().any(|marks| marks.gate != Gate::default()) {
        for (at, marks) in marks.iter().enumerate() {
            let id = marks.id.as_ref().filter(|_| marks.prefab.is_none()).map(|id| id.to_string());
            id.into_iter().chain([context.scene.path(at)]).for_each(|name| gates.set(name, marks.gate));
        }
    }
}

fn add_markers(places: Places, kept: &mut Kept, description: &mut Description, diagnostics: &mut Vec<Diagnostic>) {
    for (at, kind) in places.marks.iter().enumerate().filter_map(|(at, marks)| Some((at, marks.marker.as_deref()?))) {
        for (instance, placement) in places.instances(at, &places.world(at, at), diagnostics) {
            let transform = places.context.config.units.marker_at(placement.transform);
            description.add_marker(MarkerDescription {
                prefab: places.prefab(at).map(|prefab| prefab.name.clone()),
                properties: kept.take(at),
                ..MarkerDescription::new(places.name(at, instance), kind, transform)
            });
        }
    }
}
