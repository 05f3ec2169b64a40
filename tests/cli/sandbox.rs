//! A scratch folder in which the binary runs, with a home of its own.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use hullpack::{Pack, Trust};
use serde_json::Value;

pub(crate) struct Sandbox(tempfile::TempDir);

/// A command that has ended.
#[derive(Debug)]
pub(crate) struct Ran {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub(crate) fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub(crate) fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Opens a pack and checks every byte.
    pub(crate) fn open(&self, name: &str) -> Pack {
        let pack = Pack::open_copy(self.path(name), &Trust::any_signer()).unwrap();
        pack.verify().unwrap();
        pack
    }

    /// Any program, to be run in the sandbox.
    pub(crate) fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path()).env_remove("HULLPACK_KEY");
        command.envs(["HOME", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"].map(|name| (name, self.path(".home"))));
        match cfg!(windows) {
            true => command.env("HULLPACK_HOME", self.path(".home").join("hullpack")),
            false => command.env_remove("HULLPACK_HOME"),
        };
        command
    }

    /// `hullpack`, with arguments that are separated by spaces.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_hullpack"));
        command.args(arguments.split_whitespace());
        command
    }

    pub(crate) fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// Cooks one input, which must succeed, and gives its line of JSON.
    #[track_caller]
    pub(crate) fn cook(&self, arguments: &str) -> Value {
        self.run(&format!("cook --json {arguments}")).exits(0).json()
    }

    /// The bytes of a cook that uses no cache.
    #[track_caller]
    pub(crate) fn cold_cook(&self, input: &str) -> Vec<u8> {
        self.cook(&format!("{input} --no-cache -o .cold/pack.hpk"));
        self.read(".cold/pack.hpk")
    }
}

impl Ran {
    pub(crate) fn of(command: &mut Command) -> Self {
        let Output { status, stdout, stderr } = command.output().unwrap();
        let [stdout, stderr] = [stdout, stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { status: status.code(), stdout, stderr }
    }

    #[track_caller]
    pub(crate) fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error has these words.
    #[track_caller]
    pub(crate) fn says(self, words: &str) -> Self {
        assert!(self.stderr.contains(words), "{words:?} is not in:\n{}", self.stderr);
        self
    }

    pub(crate) fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    pub(crate) fn json_lines(&self) -> Vec<Value> {
        self.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// The codes of a line's diagnostics of one severity.
pub(crate) fn codes<'a>(line: &'a Value, severity: &str) -> Vec<&'a str> {
    let found = line["diagnostics"].as_array().unwrap().iter().filter(|found| found["severity"] == severity);
    found.map(|found| found["code"].as_str().unwrap()).collect()
}
