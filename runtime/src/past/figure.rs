//! A body or a character as it was at one tick, and on its way to the next.

use glam::{Quat, Vec3, Vec4};
use hullpack_schema::Bounds;

use crate::body::{Body, BodyId, BodyState};
use crate::character::{Character, CharacterId};
use crate::math::{Pose, quat};
use crate::stage::{Proxy, Stage};

pub(crate) struct Figure {
    pub(super) proxy: Proxy,
    pub(super) bounds: Bounds,
    pub(super) identity: Identity,
    pub(super) teleports: u16,
    /// For a character, its inner body.
    pub(super) body: Option<Body>,
}

#[derive(Clone, Copy)]
pub(super) enum Identity {
    Body,
    Character { id: CharacterId, feet: Vec3 },
}

impl Figure {
    /// `None` for a body that no query sees.
    pub(crate) fn of_body(body: &Body) -> Option<Self> {
        let (proxy, bounds) = (!body.is_disabled).then(|| Proxy::of(body))?;
        Some(Self { proxy, bounds, identity: Identity::Body, teleports: body.teleports, body: Some(body.clone()) })
    }

    pub(crate) fn of_character(character: &Character, stage: &Stage) -> Self {
        let body = character.inner_body.and_then(|id| stage.bodies.get(id)).cloned();
        let state = BodyState { layer: character.settings().layer, ..BodyState::new(character.shape.unpadded.clone()) };
        let id = body.as_ref().map_or(BodyId::from_bits(u64::MAX), Body::id);
        let (proxy, bounds) = Proxy::new(id, &state, character.shape_pose(), 0);
        let identity = Identity::Character { id: character.id, feet: character.position() };
        Self { proxy, bounds, identity, teleports: character.teleports, body }
    }

    /// Whether it went on from an earlier figure by moving, and is neither another body nor teleported.
    pub(super) fn continues(&self, earlier: &Self) -> bool {
        let is_same = matches!(self.identity, Identity::Character { .. }) || self.proxy.id == earlier.proxy.id;
        is_same && self.teleports == earlier.teleports
    }

    /// A box around all that it passes on the way to a later figure.
    pub(super) fn bounds_towards(&self, later: &Self) -> Bounds {
        if !self.bounds.is_finite() {
            return self.bounds;
        }
        let (from, to) = (self.proxy.pose, self.pose_towards(later, 1.0));
        // A turn moves no point farther than twice the chord between the quaternions, times its distance from the origin.
        let reach = (self.bounds.min - from.position).abs().max((self.bounds.max - from.position).abs()).length();
        let chord =
            quat::length_squared(Quat::from_vec4(nearer(to.rotation, from.rotation) - Vec4::from(from.rotation)));
        let (way, start) = (to.position - from.position, self.bounds.grown(2.0 * chord.sqrt() * reach));
        start.union(Bounds::new(start.min + way, start.max + way))
    }

    fn pose_towards(&self, later: &Self, share: f32) -> Pose {
        let (from, to) = (self.proxy.pose, later.proxy.pose);
        // A character that crouches keeps its feet where they are, and not its centre.
        let way = self.feet().zip(later.feet()).map_or(to.position - from.position, |(from, to)| to - from);
        let start = Vec4::from(from.rotation);
        let rotation = match from.rotation == to.rotation {
            true => from.rotation,
            false => quat::normalize(Quat::from_vec4(start + (nearer(to.rotation, from.rotation) - start) * share)),
        };
        Pose::new(from.position + way * share, rotation)
    }

    fn feet(&self) -> Option<Vec3> {
        if let Identity::Character { feet, .. } = self.identity { Some(feet) } else { None }
    }
}

/// Of the two quaternions for a rotation, the one that is nearer to another.
fn nearer(rotation: Quat, other: Quat) -> Vec4 {
    let dot = rotation.xyz().dot(other.xyz()) + rotation.w * other.w;
    Vec4::from(rotation) * dot.signum()
}

/// A figure at an instant.
#[derive(Clone, Copy)]
pub(super) struct Sighting<'a> {
    pub(super) figure: &'a Figure,
    /// The next figure, and the share of the way there that it has come.
    pub(super) towards: Option<(&'a Figure, f32)>,
}

impl<'a> Sighting<'a> {
    pub(super) fn still(figure: &'a Figure) -> Self {
        Self { figure, towards: None }
    }

    pub(super) fn pose(&self) -> Pose {
        self.towards.map_or(self.figure.proxy.pose, |(later, share)| self.figure.pose_towards(later, share))
    }

    pub(super) fn feet(&self) -> Option<Vec3> {
        let (from, (later, share)) = (self.figure.feet()?, self.towards.unwrap_or((self.figure, 0.0)));
        Some(from + (later.feet()? - from) * share)
    }
}
