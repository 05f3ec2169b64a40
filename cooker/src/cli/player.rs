//! The options that describe a player, which `leaks` and `view` share.

use std::ops::RangeInclusive;

use hullpack::{CharacterSettings, Primitive};
use hullpack_inspect::LeakSearch;

use super::Failure;

/// The kind of the markers at which players enter a level.
pub(super) const SPAWN: &str = "spawn";

#[derive(clap::Args)]
#[command(next_help_heading = "Player")]
pub(super) struct Player {
    /// The radius of its capsule
    #[arg(long, value_name = "METRES", default_value = "0.3", value_parser = within(0.05..=10.0))]
    radius: f32,
    /// Its height, from its feet to the top of its head
    #[arg(long, value_name = "METRES", default_value = "1.95", value_parser = within(0.1..=100.0))]
    height: f32,
    /// How high a jump lifts its feet; 0 for a game without jumps
    #[arg(long, value_name = "METRES", default_value = "1", value_parser = within(0.0..=100.0))]
    jump: f32,
    /// How fast it runs
    #[arg(long, value_name = "M/S", default_value = "5", value_parser = within(0.1..=100.0))]
    speed: f32,
    /// The highest step that it walks up
    #[arg(long, value_name = "METRES", default_value = "0.4", value_parser = within(0.0..=100.0))]
    step: f32,
    /// The steepest slope that it walks up
    #[arg(long, value_name = "DEGREES", default_value = "50", value_parser = within(1.0..=89.0))]
    slope: f32,
}

impl Player {
    /// As a game would set it up, with the runtime's padding around its capsule.
    pub(super) fn as_in_game(&self) -> Result<LeakSearch, Failure> {
        self.with_inset(0.0)
    }

    /// With the padding inside the given size, so that no gap which is wider than that stops it.
    pub(super) fn as_scout(&self) -> Result<LeakSearch, Failure> {
        self.with_inset(CharacterSettings::default().padding)
    }

    fn with_inset(&self, inset: f32) -> Result<LeakSearch, Failure> {
        if self.height < 2.0 * self.radius {
            return Err(Failure::Usage("--height must be at least twice --radius".into()));
        }
        let capsule = Primitive::Capsule { radius: self.radius - inset, half_height: self.height / 2.0 - self.radius };
        let mut search = LeakSearch::default();
        search.character =
            CharacterSettings::new(capsule).with_step_up(self.step).with_max_slope(self.slope.to_radians());
        (search.speed, search.jump_height) = (self.speed, self.jump);
        Ok(search)
    }
}

fn within(range: RangeInclusive<f32>) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        let number = text.parse().ok().filter(|number| range.contains(number));
        number.ok_or_else(|| format!("expected a number from {} to {}", range.start(), range.end()))
    }
}
