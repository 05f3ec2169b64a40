//! Merging two bodies into one, and splitting one in two.

use glam::{DVec3, Vec3};
use hullpack_schema::{Material, ScaleRule, Transform};

use crate::backend::Backend;
use crate::body::{Body, BodyId, BodyState, NewBody};
use crate::joint::{Anchor, Joint, Rigging, frame_in};
use crate::math::Velocity;
use crate::shape::{Part, Shape, ShapeError};
use crate::world::{Batch, Commit, World, WorldError};

impl<B: Backend> World<B> {
    /// Adds the parts of `other` to `into`, where they stand, and removes `other`, all in one batch.
    ///
    /// Parts keep their names, and a body that is no compound becomes a part with the body's name. If a name is taken,
    /// `other` joins whole, as one part with its own name, which then comes first in its parts' paths. The cost follows
    /// the size of `other`.
    ///
    /// The joints of `other` move to `into`, except for those between the two, which end. A centre of mass or an inertia
    /// that `into` was given is dropped, since it described another body.
    pub fn merge(&mut self, into: BodyId, other: BodyId) -> Result<Commit, WorldError> {
        let (target, source) = (self.body(into)?, self.body(other)?);
        let mut candidate = self.candidate(into)?;
        if target.state.shape.as_compound().is_none() {
            let whole = Shape::compound([Part::new(target.name(), target.state.shape.clone(), Transform::IDENTITY)]);
            candidate.set_shape(whole.map_err(|error| candidate.invalid(error))?);
        }
        let parts = parts_joining(source, target, &candidate.state.shape).map_err(|error| candidate.invalid(error))?;
        for part in parts {
            let own_layer = source.state.part_layers.get(part.name());
            candidate.state.part_layers.set(part.name(), own_layer);
            candidate.add_part(part)?;
        }
        candidate.state.forget_mass_distribution();
        if target.state.mass.or(source.state.mass).is_some() {
            candidate.set_mass(Some(target.state.total_mass() + source.state.total_mass()));
        }
        let mut batch = Batch { removals: vec![other], ..candidate.into() };
        for joint in self.joints.of(other).filter(|joint| joint.bodies().all(|body| body != into)) {
            batch.joints.put.push(handed_over(joint, source, into, &target.transform()));
        }
        self.commit_batch(batch).map(|report| report.commits[0])
    }

    /// Moves some parts of a compound into a new body with a name, in one batch, and returns that body.
    ///
    /// It has the pose and the settings of the old one, and moves as those parts did. The cost follows their number.
    ///
    /// A joint goes with the parts that its frame is nearest to. A centre of mass or an inertia that the body was given
    /// is dropped.
    pub fn split(&mut self, body: BodyId, parts: &[&str], name: &str) -> Result<BodyId, WorldError> {
        let (whole, mut candidate) = (self.body(body)?, self.candidate(body)?);
        let inherited = own_material(&whole.state.shape);
        candidate.state.forget_mass_distribution();
        let taken: Vec<Part> = parts.iter().map(|name| candidate.remove_part(name)).collect::<Result<_, _>>()?;
        let shape = Shape::compound(taken).and_then(|shape| inheriting(&shape, inherited));
        let mut state = BodyState { shape: shape.map_err(|error| candidate.invalid(error))?, ..whole.state.clone() };
        state.forget_mass_distribution();
        state.part_layers = parts.iter().filter_map(|part| Some((part, state.part_layers.get(part)?))).collect();

        if let Some(mass) = whole.state.mass {
            let share = state.shape.mass_properties().mass() / whole.state.shape.mass_properties().mass();
            let of = |share: f64| Some(mass * share as f32).filter(|&mass| mass > 0.0);
            state.mass = of(share);
            candidate.set_mass(of(1.0 - share));
        }
        let moving_as_before = |state: &BodyState| {
            let center = whole.pose.transform_point(state.mass_properties().center().as_vec3());
            Velocity { linear: whole.velocity_at(center), ..whole.velocity }
        };
        let (velocity, remaining_velocity) = (moving_as_before(&state), moving_as_before(&candidate.state));
        if remaining_velocity != whole.velocity {
            candidate.set_velocity(remaining_velocity);
        }

        let piece_id = self.stage.bodies.next_ids().next().expect("there is always another id");
        let goes_along = |joint: &&Joint| {
            let anchor = joint.anchors()[end_on(joint, body)].frame.position / whole.state.scale;
            let distance = |shape: &Shape| shape.distance(anchor, f32::MAX).map_or(f32::MAX, |hit| hit.distance);
            distance(&state.shape) < distance(&candidate.state.shape)
        };
        let joints = self.joints.of(body).filter(goes_along);
        let joints = joints.map(|joint| handed_over(joint, whole, piece_id, &whole.transform())).collect();

        let (pose, level, is_piece) = (whole.pose, whole.level, whole.level.is_some());
        let piece = NewBody { pose, velocity, level, is_piece, ..NewBody::from(state).named(name) };
        let mut batch = Batch { spawns: vec![piece], ..candidate.into() };
        batch.joints.put = joints;
        self.commit_batch(batch).map(|report| report.spawned[0])
    }
}

fn end_on(joint: &Joint, body: BodyId) -> usize {
    usize::from(joint.anchors()[1].body == Some(body))
}

/// A joint whose end on `from` stays where it is in the world, and is carried by another body.
fn handed_over(joint: &Joint, from: &Body, to: BodyId, at: &Transform) -> Joint {
    let (end, mut rigging): (_, Rigging) = (end_on(joint, from.id), joint.present.clone());
    let in_world = from.pose.with_scale(Vec3::ONE).nest(&rigging.anchors[end].frame.with_scale(Vec3::ONE));
    (rigging.anchors[end], rigging.scales[end]) = (Anchor::on(to, frame_in(at, &in_world)), at.scale.as_vec3());
    joint.rerigged(rigging)
}

/// The material that a compound gives to those of its parts that have none.
fn own_material(shape: &Shape) -> Option<&Material> {
    shape.materials().next().flatten()
}

fn inheriting(shape: &Shape, material: Option<&Material>) -> Result<Shape, ShapeError> {
    let is_bare = shape.materials().all(|material| material.is_none());
    material.filter(|_| is_bare).map_or(Ok(shape.clone()), |material| shape.with_material(material.clone()))
}

/// `source` as parts of `compound`, which is to be the shape of `target`.
fn parts_joining(source: &Body, target: &Body, compound: &Shape) -> Result<Vec<Part>, ShapeError> {
    let (from, to) = (source.transform(), target.transform());
    let back = to.rotation.inverse();
    let rigid =
        Transform { translation: back * (from.translation - to.translation), rotation: back * from.rotation, ..from };
    let unscale = Transform::IDENTITY.with_scale(DVec3::ONE / to.scale);
    let place = |name: &str, shape: Shape, transform: Transform| {
        // The target's scale will act on the part, and must be undone without shear.
        ScaleRule::FREE.placed(&transform).check(to.scale)?;
        let shape =
            source.state.material.as_deref().map_or(Ok(shape.clone()), |all| shape.with_material(all.clone()))?;
        Ok(Part::new(name, shape, unscale.nest(&transform)))
    };

    let (shape, is_free) = (&source.state.shape, |name: &str| compound.find_part(name).is_none());
    if shape.as_compound().is_some() && shape.parts().all(|part| is_free(part.name())) {
        let inherited = own_material(shape);
        let place =
            |part: &Part| place(part.name(), inheriting(part.shape(), inherited)?, rigid.nest(part.transform()));
        return shape.parts().map(place).collect();
    }
    // Numbering from the count of parts finds a free name at once, however many namesakes have joined.
    let numbered = (compound.parts().len()..).map(|number| format!("{}#{number}", source.name()));
    let name = std::iter::once(source.name().to_owned()).chain(numbered).find(|name| is_free(name)).unwrap_or_default();
    Ok(vec![place(&name, shape.clone(), rigid)?])
}
