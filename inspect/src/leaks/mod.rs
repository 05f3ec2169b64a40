//! Finding where a character can leave a level.
//!
//! The search floods the level with the runtime's own character. It keeps one [place](places) for each cell of a grid that is
//! finer than the character, and tries a few [moves](scout) from each. All walks are exhausted before any jump is tried, so that
//! paths prefer walking, and so that most jumps land on known ground and cost no more.

mod level;
mod places;
mod rims;
mod scout;

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use glam::DVec3;
use hullpack::{CharacterSettings, WorldError};
use rayon::prelude::*;
use serde::Serialize;

use self::level::Level;
use self::places::Places;
use self::rims::Rims;
use self::scout::{Ending, Scout, Trip};
use crate::Survey;

/// The most places that a search keeps, which takes about 2 GB.
const MAX_PLACES: usize = 1 << 25;
/// How many places are left at once. Their trips are merged in order, so the threads cannot change the result.
const WAVE: usize = 2048;

/// A search for the places where a character can leave a level.
///
/// ```no_run
/// use hullpack::{Pack, Trust};
/// use hullpack_inspect::{LeakSearch, Survey};
///
/// let pack = Pack::open("level.hpk", &Trust::any_signer())?;
/// let spawns = pack.markers()?.filter(|marker| marker.kind == "spawn").map(|marker| marker.transform.translation);
/// for leak in LeakSearch::default().run(&Survey::read(&pack)?, spawns, |_| true)?.leaks {
///     println!("players get out at {:?}", leak.position);
/// }
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct LeakSearch {
    /// The character that explores. Its `up` must be +Y.
    pub character: CharacterSettings,
    /// How fast it runs, in m/s.
    pub speed: f32,
    /// How high a jump lifts its feet, in metres.
    pub jump_height: f32,
}

/// What a search found.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leaks {
    /// In the order in which they were found, which is roughly that of their distance from a start.
    pub leaks: Vec<Leak>,
    /// The ground that the character reached, in m².
    pub area: f64,
}

/// A hole or an open ledge.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Leak {
    /// Where the character's feet were when there was first nothing more beneath them.
    pub position: [f64; 3],
    /// The bodies that it touched last.
    pub bodies: Vec<String>,
    /// The way of its feet, from a start to `position`.
    pub path: Vec<[f64; 3]>,
    /// Whether that way has a jump.
    pub jumps: bool,
    /// Points about a metre apart, at all of which it can leave. They trace a long ledge.
    pub rim: Vec<[f64; 3]>,
}

/// Why a search gave no answer.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LeakError {
    /// The level or the character is not valid.
    #[error(transparent)]
    World(#[from] WorldError),
    /// The speed, the jump or the character's `up` is not valid.
    #[error("the speed must be from 0.1 to 100 m/s, the jump from 0 to 100 m, gravity above 0, and up +Y")]
    InvalidGait,
    /// The character can reach more than this many m².
    #[error("the character can reach over {0:.0} m² of ground, which is the limit; search the level in parts")]
    TooLarge(f64),
    /// The listener asked to stop.
    #[error("the search was stopped")]
    Stopped,
}

impl Default for LeakSearch {
    fn default() -> Self {
        Self { character: CharacterSettings::default(), speed: 5.0, jump_height: 1.0 }
    }
}

impl LeakSearch {
    /// The kind of the markers whose boxes, from -1 to 1 on each axis, hold the ledges that are meant to be open.
    pub const OPEN_LEDGE: &str = "open_ledge";

    /// The speed with which a jump leaves the ground.
    pub fn jump_speed(&self) -> f32 {
        (2.0 * self.character.gravity * self.jump_height).sqrt()
    }

    /// Explores from each of the `starts`, on the current rayon pool. Dynamic bodies are left out, since players move them.
    ///
    /// `listener` is told an estimate of the share that is done, and returns whether to go on.
    pub fn run(
        &self,
        survey: &Survey<'_>,
        starts: impl IntoIterator<Item = DVec3>,
        listener: impl FnMut(f32) -> bool,
    ) -> Result<Leaks, LeakError> {
        let is_upright = self.character.up == glam::Vec3::Y && self.character.gravity > 0.0;
        if !(is_upright && (0.1..=100.0).contains(&self.speed) && (0.0..=100.0).contains(&self.jump_height)) {
            return Err(LeakError::InvalidGait);
        }
        let level = Level::new(survey);
        let scouts: Vec<_> = (0..rayon::current_num_threads())
            .into_par_iter()
            .map(|_| Scout::new(self, &level))
            .collect::<Result<_, _>>()?;
        let (places, expected) = (Places::new(scouts[0].stride()), scouts[0].estimate_places());
        let scouts = scouts.into_iter().map(Mutex::new).collect();
        let mut flood = Flood { scouts, places, rims: Rims::default(), expected, left: 0, listener };

        for start in starts {
            let start = (start - level.origin).as_vec3();
            let trip = flood.scouts[0].get_mut().unwrap_or_else(PoisonError::into_inner).start(start)?;
            flood.record(None, trip);
        }
        flood.spread()?;
        Ok(Leaks { leaks: flood.rims.into_leaks(&flood.places, level.origin), area: flood.places.area() })
    }
}

struct Flood<'a, Listener> {
    /// One for each thread, since moving a character changes its world.
    scouts: Vec<Mutex<Scout<'a>>>,
    places: Places,
    rims: Rims,
    expected: usize,
    /// How often a place has been left, by walking or by jumping.
    left: usize,
    listener: Listener,
}

/// Tries some moves from the place with an index.
type Moves<'a> = fn(&mut Scout<'a>, &Places, usize) -> Result<Vec<Trip>, WorldError>;

impl<'a, Listener: FnMut(f32) -> bool> Flood<'a, Listener> {
    fn spread(&mut self) -> Result<(), LeakError> {
        let (mut walked, mut jumped) = (0, 0);
        while jumped < self.places.len() {
            let (next, moves): (_, Moves<'a>) =
                if walked < self.places.len() { (&mut walked, Scout::walks) } else { (&mut jumped, Scout::jumps) };
            let wave = *next..self.places.len().min(*next + WAVE);
            *next = wave.end;
            self.leave(wave, moves)?;
        }
        Ok(())
    }

    fn leave(&mut self, wave: Range<usize>, moves: Moves<'a>) -> Result<(), LeakError> {
        let (scouts, places) = (&self.scouts, &self.places);
        let leave = |from| {
            let scout = &scouts[rayon::current_thread_index().unwrap_or(0)];
            moves(&mut scout.lock().unwrap_or_else(PoisonError::into_inner), places, from)
        };
        let trips: Vec<_> = wave.clone().into_par_iter().map(leave).collect::<Result<_, _>>()?;
        for (from, trips) in wave.zip(trips) {
            self.left += 1;
            trips.into_iter().for_each(|trip| self.record(Some(from), trip));
        }
        if self.places.len() > MAX_PLACES {
            return Err(LeakError::TooLarge(self.places.area()));
        }
        let share = self.left as f32 / (2 * self.expected.max(self.places.len())) as f32;
        if (self.listener)(share) { Ok(()) } else { Err(LeakError::Stopped) }
    }

    fn record(&mut self, from: Option<usize>, Trip { trail, jumps, ending }: Trip) {
        match ending {
            Ending::Stands(footing) => self.places.add(from, &trail, jumps, footing),
            Ending::Leaves { bodies } => self.rims.add(from, trail, jumps, bodies),
            Ending::Nowhere => {}
        }
    }
}
