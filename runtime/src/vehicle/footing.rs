//! Finding the ground under each wheel.

use glam::Vec3;
use hullpack_schema::{Bounds, Material, Motion};
use smallvec::SmallVec;

use super::chassis::{Compass, Mount};
use super::{GroundTest, Vehicle, Wheel, WheelContact, WheelState};
use crate::body::{Body, BodyId, Filter};
use crate::math::Pose;
use crate::query::{Hit, Incline, Landing, Pieces, Ray};
use crate::stage::{BodyHit, Queries, Stage};

/// How many times its own mass a dynamic body bears in full. Solvers sink and shake under more.
const MAX_LOAD: f32 = 10.0;
/// In metres: ground that would lift a wheel by more than this in one step is looked at again, where that step ends.
const STEEP_RISE: f32 = 0.03;
/// In metres: a sleeping vehicle wakes if the ground under a wheel is this far from where it was.
const DISTURBANCE: f32 = 2e-3;

/// Where there are more triangles than this under a vehicle, each wheel gathers its own.
const MOST_SHARED: usize = 48;

/// The ground under one wheel, as a plane that lasts for a step.
#[derive(Clone, Copy)]
pub(super) struct Footing {
    pub(super) contact: WheelContact,
    /// That of the suspension with the wheel on the ground. It may be too long, if the step will close the gap.
    pub(super) length: f32,
    /// Of the plane, which is less steep than the contact where the wheel is about to climb over something.
    pub(super) normal: Vec3,
    pub(super) velocity: Vec3,
    /// The square root of the ground's friction.
    pub(super) grip: f32,
    /// The share of the wheel's force that acts on the ground's body.
    pub(super) reaction: f32,
}

/// One for each wheel.
pub(crate) struct Footings(pub(super) SmallVec<[Option<Footing>; 4]>);

/// A force that a wheel puts on a dynamic body throughout a step.
pub(crate) struct Reaction {
    pub(crate) body: BodyId,
    pub(crate) force: Vec3,
    pub(crate) point: Vec3,
}

struct Surveyor<'a> {
    stage: &'a Stage,
    filter: &'a Filter<'a>,
    chassis: &'a Body,
    test: GroundTest,
    incline: Incline,
    /// What is under all its wheels.
    shared: Pieces<BodyId>,
    seconds: f32,
}

impl Vehicle {
    /// `up` is against gravity, if there is any.
    pub(crate) fn find_ground(
        &self,
        chassis: &Body,
        (stage, filter): (&Stage, &Filter<'_>),
        up: Option<Vec3>,
        seconds: f32,
    ) -> Footings {
        let (settings, Pose { rotation, .. }) = (&*self.settings, chassis.pose);
        let compass = Compass::of(settings, chassis.state.scale);
        let incline =
            Incline { up: up.unwrap_or(rotation * compass.up), least_cosine: libm::cosf(settings.max_slope) - 1e-6 };
        let (center, test) = (chassis.center_of_mass(), settings.ground_test);
        let hang = |(wheel, state): (&Wheel, &WheelState)| {
            let mount = Mount::of(wheel, chassis.state.scale);
            let (origin, direction) = (chassis.pose.transform_point(mount.position), rotation * mount.direction);
            let velocity = chassis.velocity.linear + chassis.velocity.angular.cross(origin - center);
            let reach = wheel.suspension.max_length + (velocity.dot(direction) * seconds).clamp(0.0, 100.0);
            Hanger {
                origin,
                direction,
                axle: rotation * (mount.steering(state.steer) * compass.right),
                velocity,
                reach,
            }
        };
        let hangers = SmallVec::<[_; 4]>::from_iter(settings.wheels.iter().zip(self.wheels()).map(hang));
        let wheels = || settings.wheels.iter().zip(&hangers);
        let bounds =
            wheels().fold(Bounds::EMPTY, |all, (wheel, hanger)| all.union(hanger.landing(wheel, test).bounds()));
        let mut surveyor = Surveyor {
            stage,
            filter,
            chassis,
            test,
            incline,
            shared: Pieces::new(bounds, incline, MOST_SHARED),
            seconds,
        };
        if test != GroundTest::Ray {
            stage.gather(filter, &mut surveyor.shared);
        }
        Footings(wheels().map(|(wheel, &hanger)| surveyor.footing(wheel, hanger)).collect())
    }

    /// Whether the ground under a vehicle that sleeps has gone, come, changed or begun to move.
    pub(crate) fn is_disturbed(&self, Footings(footings): &Footings) -> bool {
        self.settings.wheels.iter().zip(self.wheels()).zip(footings).any(|((wheel, state), footing)| {
            let travel = &wheel.suspension;
            let length =
                footing.map_or(travel.max_length, |it| it.length.max(travel.min_length).min(travel.max_length));
            let is_other = |(old, new): (WheelContact, Footing)| {
                (old.body, old.geometry_generation) != (new.contact.body, new.contact.geometry_generation)
                    || new.velocity.length() > 0.01
            };
            (length - state.suspension_length).abs() > DISTURBANCE || state.contact.zip(*footing).is_some_and(is_other)
        })
    }
}

/// A wheel's suspension and its axle, in the world.
#[derive(Clone, Copy)]
struct Hanger {
    origin: Vec3,
    direction: Vec3,
    axle: Vec3,
    velocity: Vec3,
    /// The longest that the suspension would have to be for the wheel to touch down in this step.
    reach: f32,
}

impl Hanger {
    /// The shape starts where the wheel hangs from, so one that is smaller than the wheel has further to go.
    fn landing(&self, wheel: &Wheel, test: GroundTest) -> Landing {
        let thickness = (wheel.width / 2.0).min(wheel.radius);
        let [radius, half_width, rounding] = match test {
            GroundTest::Ray => [0.0; 3],
            GroundTest::Sphere => [thickness; 3],
            GroundTest::Cylinder => [wheel.radius, wheel.width / 2.0, 0.1 * thickness],
        };
        let (Self { origin: center, direction, axle, .. }, reach) = (*self, self.reach + wheel.radius - radius);
        Landing { center, axle, direction, reach, radius, half_width, rounding }
    }
}

impl Surveyor<'_> {
    fn footing(&self, wheel: &Wheel, hanger: Hanger) -> Option<Footing> {
        let Hanger { origin, direction, axle, velocity, .. } = hanger;
        let (length, hit, body) = self.lower(wheel, hanger)?;
        let ground = self.stage.bodies.get(body)?;
        // A flat tread lands on either of its rims, as rounding has it. Its middle is steady.
        let point = hit.point - axle * (hit.point - origin - direction * length).dot(axle);
        let geometry_generation = ground.geometry_generation;
        let contact = WheelContact { body, geometry_generation, sub_shape: hit.sub_shape, point, normal: hit.normal };

        // The solver takes the ground as immovable, so that rubble does not let the chassis dip. To keep that stable, it
        // heeds the velocity of a light body only in part.
        let (heed, reaction) = match ground.state.motion {
            Motion::Dynamic => {
                let ratio = ground.state.total_mass() / self.chassis.state.total_mass();
                (ratio.min(1.0), (ratio * MAX_LOAD).min(1.0))
            }
            _ => (1.0, 0.0),
        };
        let ground_velocity = ground.velocity_at(point) * heed;
        let travel = (velocity - ground_velocity).reject_from_normalized(direction) * self.seconds;
        let normal = self.slope_ahead(wheel, hanger, (length, hit.normal), travel);
        let material = ground.state.material.as_deref().or_else(|| ground.state.shape.resolve(hit.sub_shape)?.material);
        let grip = material.map_or(Material::DEFAULT_FRICTION, |material| material.friction).sqrt();
        Some(Footing { contact, length, normal, velocity: ground_velocity, grip, reaction })
    }

    /// The normal of the ground over the whole of a step. The edge of a kerb is steep, but only for a few centimetres.
    fn slope_ahead(&self, wheel: &Wheel, hanger: Hanger, (length, normal): (f32, Vec3), travel: Vec3) -> Vec3 {
        let facing = -normal.dot(hanger.direction);
        let foretold = -travel.dot(normal) / facing;
        if foretold <= STEEP_RISE {
            return normal;
        }
        let ahead = self.lower(wheel, Hanger { origin: hanger.origin + travel, reach: length, ..hanger });
        let shortfall = (foretold - ahead.map_or(0.0, |(then, ..)| length - then)).clamp(0.0, foretold);
        (normal + travel * (shortfall * facing / travel.length_squared())).normalize_or(normal)
    }

    /// The length of the suspension at which a wheel meets the ground, if that is within its reach.
    fn lower(&self, wheel: &Wheel, hanger: Hanger) -> Option<(f32, Hit, BodyId)> {
        let landing = hanger.landing(wheel, self.test);
        let (hit, body) = if self.test == GroundTest::Ray {
            self.cast_ray(&Ray::new(landing.center, landing.direction).with_max_distance(landing.reach))
                .map(|it| (it.hit, it.body))
        } else if self.shared.covers(&landing.bounds()) {
            landing.land(&self.shared)
        } else {
            let mut own = Pieces::new(landing.bounds(), self.incline, usize::MAX);
            self.stage.gather(self.filter, &mut own);
            landing.land(&own)
        }?;
        Some((hit.distance - (wheel.radius - landing.radius), hit, body))
    }

    fn cast_ray(&self, ray: &Ray) -> Option<BodyHit> {
        let as_ground = |mut hit: BodyHit| {
            hit.hit.normal *= if hit.back_face { -1.0 } else { 1.0 };
            (hit.distance > 0.0 && self.incline.admits(hit.normal.into(), ray.direction().into())).then_some(hit)
        };
        as_ground(self.stage.cast_ray(ray, self.filter)?).or_else(|| {
            let mut hits = Vec::new();
            self.stage.cast_ray_all(ray, self.filter, &mut hits);
            hits.into_iter().find_map(as_ground)
        })
    }
}
