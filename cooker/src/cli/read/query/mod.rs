//! The `query` command.

mod answer;
mod fields;

use std::io::{self, BufRead, Read, Write};

use hullpack::{NewBody, World};
use hullpack_inspect::Survey;

use self::answer::{Answer, answer};
use super::parse_numbers;
use super::source::Source;
use crate::cli::Failure;
use crate::cli::json_line::json_line;
use crate::cli::terminal::counted;

/// In bytes. It is ample for a hull of 4,096 points, and stops input without line ends from filling the memory.
const LONGEST_LINE: u64 = 4 << 20;
const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const HELP: &str = r#"Example:
  echo '{"distance": {"point": [0, 5, 0]}}' | hullpack query level.hpk

Each line of standard input is a query, and gets one line in answer:
  {"ray": {"origin": [0, 5, 0], "direction": [0, -1, 0]}}
  {"sweep": {"shape": {"sphere": {"radius": 1}}, "origin": [0, 5, 0], "direction": [0, -1, 0], "max_distance": 9}}
  {"overlap": {"shape": {"box": {"half_extents": [1, 1, 1]}}, "origin": [0, 0, 0]}}
  {"distance": {"point": [0, 5, 0]}}
  {"contains": {"point": [0, 5, 0]}}
  {"support": {"body": "Crate", "direction": [1, 0, 0]}}

Further keys:
  ray       "max_distance", "mode" ("closest", "any" or "all"), "cull_back_faces"
  sweep     "rotation", "ignore_separating"
  overlap   "rotation", "margin", "mode" ("deepest", "any" or "all")
  distance  "max_distance"
  all but support: "triggers" (true), "layers", "bodies" and "exclude" (lists of names)

A bad line is answered with {"error": "..."}, and the exit status is then 1."#;

#[derive(clap::Args)]
#[group(skip)]
#[command(after_help = HELP)]
pub(in crate::cli) struct Query {
    #[command(flatten)]
    source: Source,
    /// Ask this shape alone, as a body of its name at zero, instead of the level
    #[arg(long, value_name = "NAME")]
    shape: Option<String>,
    /// The point near which answers are most precise [default: among the bodies]
    #[arg(long, value_name = "X,Y,Z", value_parser = parse_numbers::<3>, allow_hyphen_values = true)]
    #[arg(conflicts_with = "shape")]
    origin: Option<[f64; 3]>,
}

impl Query {
    pub(super) fn run(self) -> Result<(), Failure> {
        let world = self.world()?;
        let (mut input, mut out) = (io::stdin().lock(), io::stdout().lock());
        let unreadable = |error| Failure::Refused(format!("cannot read the queries: {error}"));
        let (mut line, mut first_fault, mut faults) = (Vec::new(), None, 0);
        for number in 1u64.. {
            line.clear();
            let length = input.by_ref().take(LONGEST_LINE).read_until(b'\n', &mut line).map_err(unreadable)?;
            let text = line.strip_prefix(BYTE_ORDER_MARK).unwrap_or(&line).trim_ascii_end();
            let answered = if length == 0 {
                break;
            } else if length as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
                input.skip_until(b'\n').map_err(unreadable)?;
                Err(format!("the line is longer than {} MiB", LONGEST_LINE >> 20))
            } else if text.is_empty() {
                continue;
            } else {
                answer(&world, text)
            };
            if answered.is_err() {
                first_fault.get_or_insert(number);
                faults += 1;
            }
            json_line(&mut out, &answered.unwrap_or_else(Answer::Error))?;
            out.flush()?;
        }
        first_fault.map_or(Ok(()), |first| {
            Err(Failure::Refused(format!("{}, from line {first} on", counted(faults, "bad query", "bad queries"))))
        })
    }

    fn world(&self) -> Result<World, Failure> {
        let pack = self.source.open()?;
        let Some(name) = &self.shape else {
            return super::level::world(&Survey::read(&pack)?, self.origin.map(Into::into));
        };
        let (mut world, body) = (World::new(), NewBody::new(pack.shape(name)?).named(name));
        world.spawn(body).map_err(|error| Failure::in_file(&self.source.pack, error))?;
        Ok(world)
    }
}
