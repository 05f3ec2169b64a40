//! How much of one pack eight servers hold between them.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result};
use hullpack::Pack;
use serde_json::Value;

use super::Run;
use crate::child::bytes_in;
use crate::engine::ours::{self, COOKER};
use crate::report::Unit;
use crate::workload::level;

const SERVERS: usize = 8;

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

pub(super) fn measure(run: &Run<'_>) -> Result<()> {
    let (program, pack, key) = (build_server()?, run.folder.join("shared.hpk"), run.folder.join("shared.pub"));
    COOKER.cook(&ours::describe(level::generate(1)))?.publish(&pack)?;
    fs::write(&key, Pack::open_copy(&pack, &ours::trust())?.signer().to_pem())?;

    let start = |_| {
        let mut command = Command::new(&program);
        command.arg("serve").arg(&pack).arg("--trust").arg(&key).args(["--listen", "127.0.0.1:0"]);
        let mut server = Server(command.stdout(Stdio::piped()).spawn()?);
        // By its first line it has verified, and so touched, every page.
        let first_line = server.0.stdout.take().and_then(|output| BufReader::new(output).lines().next());
        first_line.context("a server did not start").map(|_| server)
    };
    let servers: Vec<Server> = (0..SERVERS).map(start).collect::<Result<_>>()?;
    let copies = |field| -> Result<f64> {
        let each = servers.iter().map(|server| mapped_bytes(server.0.id(), &pack, field));
        Ok(each.sum::<Result<f64>>()? / fs::metadata(&pack)?.len() as f64)
    };
    run.report(level::NAME, Unit::LowerIsBetter("copies of pack"), copies("Pss")?, ("unshared", copies("Rss")?))
}

/// The sample server, in the benchmark's own profile.
fn build_server() -> Result<PathBuf> {
    let manifest = Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples/server/Cargo.toml");
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--release", "--quiet", "--message-format=json", "--manifest-path"]).arg(manifest);
    let messages = cargo.stderr(Stdio::inherit()).output()?.stdout;
    let mut messages = serde_json::Deserializer::from_slice(&messages).into_iter::<Value>().flatten();
    messages.find_map(|message| Some(message["executable"].as_str()?.into())).context("the server does not build")
}

/// One field of a process's mapping of a file.
fn mapped_bytes(process: u32, file: &Path, field: &str) -> Result<f64> {
    let (maps, file) = (fs::read_to_string(format!("/proc/{process}/smaps"))?, file.canonicalize()?);
    let mut from_mapping = maps.lines().skip_while(|line| !line.ends_with(&*file.to_string_lossy()));
    from_mapping.find_map(|line| bytes_in(line, field)).context("a server has not mapped the pack")
}
