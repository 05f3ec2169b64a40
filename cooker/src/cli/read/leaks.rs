//! The `leaks` command.

use std::io::{self, BufWriter, Write};

use glam::DVec3;
use hullpack::Pack;
use hullpack_inspect::{Leak, Survey};
use indicatif::HumanCount;

use super::parse_numbers;
use super::source::Source;
use crate::cli::Failure;
use crate::cli::json_line::json_line;
use crate::cli::player::{Player, SPAWN};
use crate::cli::terminal::{Bar, counted, table};
use crate::import::nearest;
use crate::report::{Printable, some_of};

const EXAMPLES: &str = "\
Examples:
  hullpack leaks level.hpk                         Explores from each marker of the kind `spawn`
  hullpack leaks level.hpk --from Gate --json
  hullpack leaks level.hpk --at 0,1,-4 --radius 0.4 --jump 1.5";

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = EXAMPLES)]
pub(in crate::cli) struct Leaks {
    #[command(flatten)]
    source: Source,
    /// Start at the marker with this name, or at all of this kind [default: spawn]
    #[arg(long, value_name = "MARKER")]
    from: Vec<String>,
    /// Start with the feet at this point
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_numbers::<3>, allow_hyphen_values = true)]
    at: Vec<[f64; 3]>,
    /// Print one JSON object, with the path to each leak
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    player: Player,
}

impl Leaks {
    pub(super) fn run(self) -> Result<(), Failure> {
        let (search, pack, bar) = (self.player.as_scout()?, self.source.open()?, Bar::new());
        let (level, starts) = (Survey::read(&pack)?, self.starts(&pack)?);
        let listener = |share| {
            bar.show_share(share);
            true
        };
        let found = bar.during(|| search.run(&level, starts, listener));
        let found = found.map_err(|error| Failure::in_file(&self.source.pack, error))?;

        let mut out = BufWriter::new(io::stdout().lock());
        let printed = if self.json { json_line(&mut out, &found) } else { self.print(&mut out, &found) };
        let printed = printed.and_then(|()| out.flush());
        if !found.leaks.is_empty() {
            return Err(Failure::Reported);
        }
        if found.area == 0.0 {
            let reason =
                "the player finds no ground to walk on at any start; move the start, or check --radius and --slope";
            return Err(Failure::in_file(&self.source.pack, reason));
        }
        Ok(printed?)
    }

    fn starts(&self, pack: &Pack) -> Result<Vec<DVec3>, Failure> {
        let markers: Vec<_> = pack.markers()?.collect();
        let default = (self.from.is_empty() && self.at.is_empty()).then_some(SPAWN);
        let mut starts: Vec<_> = self.at.iter().copied().map(DVec3::from).collect();
        for wanted in self.from.iter().map(String::as_str).chain(default) {
            let before = starts.len();
            let is_wanted = |name: &str| name == wanted || name.rsplit('/').next() == Some(wanted);
            let chosen = markers.iter().filter(|marker| is_wanted(marker.name) || marker.kind == wanted);
            starts.extend(chosen.map(|marker| marker.transform.translation));
            if starts.len() == before {
                let guess = nearest(wanted, markers.iter().flat_map(|marker| [marker.name, marker.kind]));
                let guess = guess.map(|guess| format!(" Did you mean `{guess}`?")).unwrap_or_default();
                let help = "Set `collision_marker = spawn` on an empty, or give --from MARKER or --at X,Y,Z.";
                let reason = format!("no marker has the name or the kind `{wanted}`.{guess} {help}");
                return Err(Failure::in_file(&self.source.pack, reason));
            }
        }
        Ok(starts)
    }

    fn print(&self, out: &mut impl Write, found: &hullpack_inspect::Leaks) -> io::Result<()> {
        let (pack, area) = (Printable(self.source.pack.display()), HumanCount(found.area as u64));
        if found.leaks.is_empty() {
            return writeln!(out, "{pack}: no leak in the {area} m² that the player reaches");
        }
        writeln!(
            out,
            "{pack}: {} in the {area} m² that the player reaches",
            counted(found.leaks.len(), "leak", "leaks")
        )?;
        let row = |Leak { position, bodies, path, jumps, rim, .. }: &Leak| {
            let [x, y, z] = position.map(|part| (part * 10.0).round() / 10.0 + 0.0);
            let way: f64 = path.array_windows().map(|&[from, to]| DVec3::from(from).distance(to.into())).sum();
            [
                format!("({x:.1}, {y:.1}, {z:.1})"),
                counted(rim.len(), "spot", "spots"),
                format!("{way:.0} m {}", if *jumps { "with a jump" } else { "on foot" }),
                some_of(bodies.iter().cloned()),
            ]
        };
        table(out, ["position", "extent", "from a start", "touched last"], found.leaks.iter().map(row))
    }
}
