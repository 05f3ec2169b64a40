//! The moves that are tried from each place.
//!
//! Places are closer together than the character's radius, so some place lies in front of any gap that it fits through, and over
//! any hole. Its round shape does the rest: pushed on, it slides around a jamb into the gap. On the rim of a hole it could stand,
//! so there it edges downhill.

use glam::{IVec3, Quat, Vec3};
use hullpack::{
    BodyId, Character, CharacterId, CharacterState, Filter, Overlap, Primitive, Ray, Shape, World, WorldError,
};

use super::LeakSearch;
use super::level::Level;
use super::places::{Footing, Places};

const SCOUT: CharacterId = CharacterId(0);
/// The distance between places, in radii of the character.
const STRIDE: f32 = 0.8;
/// The straight directions, and then those that are needed only to meet a wall squarely enough.
const STEPS: [[i32; 2]; 8] = [[1, 0], [0, 1], [-1, 0], [0, -1], [1, 1], [-1, 1], [-1, -1], [1, -1]];
/// For how many strides it pushes against what slows it.
const PUSHES: usize = 5;
/// For how many moves it edges downhill.
const EDGINGS: usize = 16;
/// In the air, a move takes this many seconds, and a flight at most this many moves.
const TICK: f32 = 0.05;
const LONGEST_FLIGHT: usize = 1200;
/// On open ground it jumps from one place in this many, along each axis.
const JUMP_SPACING: i32 = 5;

/// One character in a world of its own.
pub(super) struct Scout<'a> {
    search: &'a LeakSearch,
    level: &'a Level<'a>,
    world: World,
    radius: f32,
    height: f32,
    /// Where its feet have been on this trip, and what it touched last.
    trail: Vec<Vec3>,
    touched: Vec<BodyId>,
}

/// A way from a known place.
pub(super) struct Trip {
    pub(super) trail: Vec<Vec3>,
    pub(super) jumps: bool,
    pub(super) ending: Ending,
}

pub(super) enum Ending {
    Stands(Footing),
    Leaves {
        bodies: Vec<String>,
    },
    /// It is wedged, or has left where that is meant.
    Nowhere,
}

impl<'a> Scout<'a> {
    pub(super) fn new(search: &'a LeakSearch, level: &'a Level<'a>) -> Result<Self, WorldError> {
        let mut world = level.world()?;
        world.add_character(SCOUT, search.character.with_inner_body(false), Vec3::ZERO)?;
        let size = Shape::primitive(search.character.shape).map_or(Vec3::ONE, |shape| shape.bounds().size());
        let radius = size.x.min(size.z) / 2.0 + search.character.padding;
        Ok(Self { search, level, world, radius, height: size.y, trail: Vec::new(), touched: Vec::new() })
    }

    pub(super) fn stride(&self) -> f32 {
        STRIDE * self.radius
    }

    /// About how many places there would be if all the ground could be reached.
    pub(super) fn estimate_places(&self) -> usize {
        const RAYS: u16 = 48;
        let (bounds, mut hits, mut floors) = (self.level.bounds.grown(0.1), Vec::new(), 0);
        for [x, z] in (0..RAYS * RAYS).map(|ray| [ray % RAYS, ray / RAYS].map(|at| f32::from(at) / f32::from(RAYS))) {
            let ray = Ray::new(bounds.min + bounds.size() * Vec3::new(x, 1.0, z), Vec3::NEG_Y);
            self.world.cast_ray_all(&ray.culling_back_faces(), &Filter::new(), &mut hits);
            floors += hits.iter().filter(|hit| hit.normal.y > 0.7).count();
        }
        let cells = bounds.size() / self.stride() / f32::from(RAYS);
        (floors as f32 * cells.x * cells.z) as usize
    }

    /// Lets the character drop from a point.
    pub(super) fn start(&mut self, feet: Vec3) -> Result<Trip, WorldError> {
        self.world.set_character_position(SCOUT, feet)?;
        (self.trail, self.touched) = (vec![feet], Vec::new());
        self.advance(Vec3::ZERO, 0.0, TICK)?;
        self.land(false)
    }

    /// The walks from a place that end somewhere new.
    pub(super) fn walks(&mut self, places: &Places, from: usize) -> Result<Vec<Trip>, WorldError> {
        let (feet, Footing { is_beside_wall, is_on_edge }) = (places.feet(from), places.footing(from));
        let mut trips = Vec::new();
        let mut is_hindered = is_beside_wall;
        for (number, [x, z]) in STEPS.into_iter().enumerate() {
            let target = places.neighbour(feet, IVec3::new(x, 0, z));
            // Beside a wall, a taken cell may still be the mouth of a gap.
            if is_hindered || (number < 4 && !places.has(target)) {
                self.stand_at(feet)?;
                is_hindered |= !self.push(target - feet, places)?;
                trips.push(self.land(false)?);
            }
        }
        if is_on_edge {
            self.stand_at(feet)?;
            self.edge_downhill()?;
            trips.push(self.land(false)?);
        }
        Ok(news(trips, places))
    }

    /// The jumps from a place that end somewhere new: at each wall, from each ledge, and here and there on open ground.
    pub(super) fn jumps(&mut self, places: &Places, from: usize) -> Result<Vec<Trip>, WorldError> {
        let (feet, mut trips) = (places.feet(from), Vec::new());
        if self.search.jump_height == 0.0 {
            return Ok(trips);
        }
        let cell = places.cell(feet);
        let is_chosen = cell.x % JUMP_SPACING == 0 && cell.z % JUMP_SPACING == 0 && self.has_goal_in_reach(feet);
        let levels = [0.0, -1.0, 1.0].map(|strides| Vec3::Y * (strides * self.stride()));
        for step in STEPS.map(|[x, z]| IVec3::new(x, 0, z)) {
            let goes_on = levels.iter().any(|&lift| places.has(places.neighbour(feet, step) + lift));
            if is_chosen || !goes_on {
                self.stand_at(feet)?;
                self.leap(step.as_vec3().normalize() * self.search.speed, places, &mut trips)?;
            }
        }
        Ok(news(trips, places))
    }

    fn character(&self) -> &Character {
        self.world.character(SCOUT).expect("it is never removed")
    }

    fn feet(&self) -> Vec3 {
        self.character().position()
    }

    fn stand_at(&mut self, feet: Vec3) -> Result<(), WorldError> {
        let mut state = CharacterState::default();
        (state.position, state.is_grounded) = (feet, true);
        self.world.set_character_state(SCOUT, state)?;
        self.trail.clear();
        self.note();
        Ok(())
    }

    /// Moves once, and gives how far that took it.
    fn advance(&mut self, wish: Vec3, jump: f32, seconds: f32) -> Result<Vec3, WorldError> {
        let before = self.feet();
        self.world.walk_character(SCOUT, wish, jump, seconds)?;
        self.note();
        Ok(self.feet() - before)
    }

    fn note(&mut self) {
        let character = self.world.character(SCOUT).expect("it is never removed");
        self.trail.push(character.position());
        if !character.contacts().is_empty() {
            self.touched.clear();
            self.touched.extend(character.contacts().iter().filter_map(|contact| contact.body()));
        }
    }

    /// Takes a stride, and pushes on while something only slows it. Says whether the first was free.
    fn push(&mut self, stride: Vec3, places: &Places) -> Result<bool, WorldError> {
        let (wish, seconds) = (stride.normalize() * self.search.speed, stride.length() / self.search.speed);
        for attempt in 0..PUSHES {
            let moved = self.advance(wish, 0.0, seconds)?.with_y(0.0);
            if moved.distance(stride) < 0.05 * self.radius {
                return Ok(attempt == 0);
            }
            if moved.length() < 0.002 * self.radius || !self.character().is_grounded() || !places.has(self.feet()) {
                break;
            }
        }
        Ok(false)
    }

    /// The level part of the normal of its ground, if that is an edge with a drop beneath it.
    fn lean(&self) -> Option<Vec3> {
        let (ground, feet) = (self.character().ground().filter(|ground| !ground.is_steep)?, self.feet());
        let is_over_drop = || self.floor_below(feet).is_none_or(|floor| feet.y - floor.y > self.radius);
        Some(ground.contact.normal.with_y(0.0)).filter(|lean| lean.length() > 0.05 && is_over_drop())
    }

    /// Moves just clear of each edge that bears it, and no further, since the opposite one may be only just as far away.
    fn edge_downhill(&mut self) -> Result<(), WorldError> {
        for _ in 0..EDGINGS {
            let Some((away, lean)) = self.lean().map(Vec3::normalize_and_length) else { break };
            let clearing = self.radius * (1.005 - lean).min(0.25);
            self.advance(away * self.search.speed, 0.0, clearing / self.search.speed)?;
        }
        Ok(())
    }

    /// Whether anything within a jump rises well above the ground. If not, jumps from the ledges find all that one from here could.
    fn has_goal_in_reach(&self, feet: Vec3) -> bool {
        let LeakSearch { character, speed, jump_height } = *self.search;
        let below = self.world.cast_ray(&Ray::new(feet + Vec3::Y * self.radius, Vec3::NEG_Y), &Filter::new());
        let up = below.map_or(Vec3::Y, |ground| ground.normal);
        let (reach, clearance) = (2.0 * speed * self.search.jump_speed() / character.gravity, jump_height / 2.0);
        let half_height = (clearance + self.height) / 2.0;
        let room = Primitive::Box { half_extents: Vec3::new(reach, half_height, reach) };
        let room = Overlap::new(&room, feet + up * (clearance + half_height));
        self.world.overlaps(&room.with_rotation(Quat::from_rotation_arc(Vec3::Y, up)), &Filter::new())
    }

    /// A running jump, and a drop from it into each hole and onto each unknown surface that it passes over.
    fn leap(&mut self, wish: Vec3, places: &Places, trips: &mut Vec<Trip>) -> Result<(), WorldError> {
        self.advance(wish, self.search.jump_speed(), TICK)?;
        let mut last_floor = self.trail[0].y;
        // Beside a wall or on a slope that is too steep, pushing on could hold it up for ever.
        while self.is_in_flight() && self.trail.len() < LONGEST_FLIGHT / 8 {
            let floor = self.floor_below(self.feet());
            let height = floor.map_or(f32::MIN, |floor| floor.y);
            let is_another = (height - std::mem::replace(&mut last_floor, height)).abs() > self.stride();
            if is_another && floor.is_none_or(|floor| !places.has(floor)) {
                let (state, length, touched) = (self.character().state(), self.trail.len(), self.touched.clone());
                trips.push(self.land(true)?);
                self.world.set_character_state(SCOUT, state)?;
                self.trail.truncate(length);
                self.touched = touched;
            }
            if self.advance(wish, 0.0, TICK)?.length() < 1e-4 && self.character().state().momentum.y < -1.0 {
                break;
            }
        }
        trips.push(self.land(true)?);
        Ok(())
    }

    fn floor_below(&self, feet: Vec3) -> Option<Vec3> {
        self.world.cast_ray(&Ray::new(feet + Vec3::Y * self.radius, Vec3::NEG_Y), &Filter::new()).map(|hit| hit.point)
    }

    fn is_outside(&self) -> bool {
        self.level.is_left_at(self.feet(), self.height + 2.0 * self.radius)
    }

    fn is_in_flight(&self) -> bool {
        !self.character().is_grounded() && !self.is_outside()
    }

    /// Lets it fall or slide until it stands, is wedged, or is out.
    fn land(&mut self, jumps: bool) -> Result<Trip, WorldError> {
        let mut still = 0;
        while self.is_in_flight() && self.trail.len() < LONGEST_FLIGHT && still < 4 {
            still = if self.advance(Vec3::ZERO, 0.0, TICK)?.length() < 1e-4 { still + 1 } else { 0 };
        }
        let (mut trail, character) = (self.trail.clone(), self.character());
        let ending = if self.is_outside() && !self.level.is_meant(&trail, self.radius) {
            let exit = trail.iter().rposition(|&feet| self.floor_below(feet).is_some()).map_or(0, |last| last + 1);
            trail.truncate(exit + 1);
            Ending::Leaves { bodies: self.touched_names() }
        } else if character.is_grounded() && !self.is_outside() {
            let is_beside_wall = character.contacts().iter().any(|contact| !contact.is_walkable);
            Ending::Stands(Footing { is_beside_wall, is_on_edge: self.lean().is_some() })
        } else {
            Ending::Nowhere
        };
        Ok(Trip { trail, jumps, ending })
    }

    fn touched_names(&self) -> Vec<String> {
        let mut names = Vec::from_iter(self.touched.iter().flat_map(|&id| self.world.body(id)).map(|body| body.name()));
        names.sort_unstable();
        names.dedup();
        names.into_iter().map(str::to_owned).collect()
    }
}

fn news(mut trips: Vec<Trip>, places: &Places) -> Vec<Trip> {
    trips.retain(|trip| match trip.ending {
        Ending::Stands(_) => trip.trail.last().is_some_and(|&feet| !places.has(feet)),
        Ending::Leaves { .. } => true,
        Ending::Nowhere => false,
    });
    trips
}
