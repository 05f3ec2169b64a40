//! One machine of a team, with its own cache and a copy of the project.

use std::process::Command;

use hullpack_cooker::SigningKey;
use serde_json::{Value, json};

use crate::mock::Mock;
use crate::sandbox::{Ran, Sandbox, codes};

/// How many inputs the project has. Each has a decomposition, which is shared, and a mesh, which is not.
pub(crate) const PROPS: u64 = 6;

pub(crate) struct Machine {
    pub(crate) sandbox: Sandbox,
    /// Stands in for the cloud's, so that not even a fault in the cooker can reach that.
    pub(crate) metadata: Mock,
}

/// What a cook of all the props did.
pub(crate) struct Cook(pub(crate) Vec<Value>);

fn key(name: &str) -> SigningKey {
    SigningKey::from_seed([name.as_bytes()[0]; 32])
}

impl Machine {
    /// It has the key of one name, and its project lists those of others.
    pub(crate) fn of(owner: &str, listed: &[&str]) -> Self {
        let role =
            json!({"AccessKeyId": "ROLE", "SecretAccessKey": "s", "Token": "t", "Expiration": "2999-01-01T00:00:00Z"});
        let answer = move |head: &str| (200, if head.contains("/role ") { role.to_string() } else { "role".into() });
        let machine = Self { sandbox: Sandbox::new(), metadata: Mock::start(answer) };
        machine.sandbox.write("own.key", key(owner).to_pem());
        machine.list(listed);
        for prop in 1..=PROPS {
            // A valley, which one hull would fill.
            let vertices = [[-1, prop as i64], [0, 0], [1, 1]].map(|[x, y]| [[x, y, 0], [x, y, 1]]).concat();
            let mesh = json!({"vertices": vertices, "triangles": [[0, 1, 2], [1, 3, 2], [2, 3, 4], [3, 5, 4]]});
            let shapes = json!({"trough": {"decompose": mesh}, "ditch": {"mesh": mesh}});
            let shapes = json!({"shapes": shapes, "bodies": [{"shape": "trough"}]});
            machine.sandbox.write(&format!("props/{prop}.shapes.json"), shapes.to_string());
        }
        machine
    }

    pub(crate) fn list(&self, names: &[&str]) {
        names.iter().for_each(|name| self.sandbox.write(&format!("keys/{name}.pub"), key(name).public_key().to_pem()));
        let files = Vec::from_iter(names.iter().map(|name| format!("keys/{name}.pub")));
        self.sandbox.write("hullpack.toml", format!("[remote_cache]\nsigners = {files:?}\n"));
    }

    /// `hullpack`, with no credentials and no way to any address but those in its arguments.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.sandbox.command(arguments);
        for (name, _) in std::env::vars_os() {
            let upper = name.to_string_lossy().to_uppercase();
            if upper.starts_with("AWS_") || upper.ends_with("_PROXY") {
                command.env_remove(name);
            }
        }
        command.envs(["AWS_METADATA_ENDPOINT", "AWS_ENDPOINT_URL"].map(|name| (name, &self.metadata.url)));
        command
    }

    pub(crate) fn cook_command(&self, url: &str, options: &str) -> Command {
        self.command(&format!("cook props -o packs --key own.key --strict --json --remote-cache {url} {options}"))
    }

    /// Cooks with the credentials of the real server.
    #[track_caller]
    pub(crate) fn cook(&self, url: &str, options: &str) -> Cook {
        let credentials = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|name| (name, crate::setting(name)));
        self.run(self.cook_command(url, options).envs(credentials))
    }

    /// Whatever the store did, the packs must be those of a cook without any cache.
    #[track_caller]
    pub(crate) fn run(&self, command: &mut Command) -> Cook {
        let lines = Ran::of(command).exits(0).json_lines();
        self.sandbox.run("cook props -o alone --key own.key --no-cache").exits(0);
        for prop in 1..=PROPS {
            assert!(self.sandbox.read(&format!("packs/{prop}.hpk")) == self.sandbox.read(&format!("alone/{prop}.hpk")));
        }
        Cook(lines)
    }
}

impl Cook {
    pub(crate) fn cooked_fetched_uploaded(&self) -> [u64; 3] {
        ["cooked", "fetched", "uploaded"]
            .map(|key| self.0.iter().map(|line| line["shapes"][key].as_u64().unwrap()).sum())
    }

    fn about_the_cache(&self, severity: &str) -> Vec<&str> {
        let all = self.0.iter().flat_map(|line| line["diagnostics"].as_array().unwrap());
        let ours = all.filter(|found| found["code"] == "remote-cache-fault" && found["severity"] == severity);
        ours.map(|found| found["message"].as_str().unwrap()).collect()
    }

    #[track_caller]
    pub(crate) fn says_once(self, severity: &str, words: &str) -> Self {
        let said = self.about_the_cache(severity);
        assert!(matches!(said[..], [only] if only.contains(words)), "{said:?}");
        self
    }

    #[track_caller]
    pub(crate) fn has_no_warning(self) -> Self {
        assert!(self.0.iter().all(|line| codes(line, "warning").is_empty()), "{:?}", self.about_the_cache("warning"));
        self
    }
}
