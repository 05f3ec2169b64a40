//! What `view` serves, and to whom. `tests/viewer` drives the page itself.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::level::Level;
use crate::read::assert_holds;
use crate::sandbox::Sandbox;

struct View {
    process: Child,
    address: String,
}

impl View {
    fn start(sandbox: &Sandbox, arguments: &str) -> Self {
        let mut command = sandbox.command(&format!("view --no-open {arguments}"));
        let (mut process, mut url) =
            (command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap(), String::new());
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut url).unwrap();
        Self { process, address: url.strip_prefix("http://").unwrap().strip_suffix("/\n").unwrap().to_owned() }
    }

    /// The status and the body of the answer.
    fn send(&self, line: &str, headers: &str, body: &str) -> (u16, Vec<u8>) {
        let (mut stream, mut answer) = (TcpStream::connect(&self.address).unwrap(), Vec::new());
        let rest = format!("Connection: close\r\nContent-Type: application/json\r\nContent-Length: {}", body.len());
        stream.write_all(format!("{line} HTTP/1.1\r\n{headers}{rest}\r\n\r\n{body}").as_bytes()).unwrap();
        stream.read_to_end(&mut answer).unwrap();
        let head = answer.windows(4).position(|four| four == b"\r\n\r\n").unwrap();
        (str::from_utf8(&answer[9..12]).unwrap().parse().unwrap(), answer.split_off(head + 4))
    }

    fn post(&self, route: &str, question: &Value) -> (u16, Vec<u8>) {
        self.send(&format!("POST /api/{route}"), &format!("Host: {}\r\n", self.address), &question.to_string())
    }

    #[track_caller]
    fn ask(&self, route: &str, question: Value) -> Value {
        let (status, body) = self.post(route, &question);
        assert_eq!(status, 200, "{}", String::from_utf8_lossy(&body));
        serde_json::from_slice(&body).unwrap()
    }

    /// The header of a bundle, and its arrays as floats.
    fn bundle(&self, route: &str, question: Value) -> (Value, Vec<f32>) {
        let (_, body) = self.post(route, &question);
        let (header, arrays) = body[4..].split_at(u32::from_ne_bytes(body[..4].try_into().unwrap()) as usize);
        (serde_json::from_slice(header).unwrap(), bytemuck::pod_collect_to_vec(arrays))
    }

    /// One array of the first surface of the level, in a form.
    fn array(&self, form: &str, name: &str) -> Vec<f32> {
        let key = &self.bundle("drawing", json!(false)).0["batches"][0]["surface"];
        let (header, floats) = self.bundle("surfaces", json!({"form": form, "keys": [key]}));
        let [start, length]: [usize; 2] = serde_json::from_value(header[0][name].clone()).unwrap();
        floats[start..][..length].to_vec()
    }
}

impl Drop for View {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}

fn hills() -> Sandbox {
    let (sandbox, level) = (Sandbox::new(), Level::new(2, 8));
    sandbox.write("level.bin", level.buffer());
    sandbox.write("level.gltf", level.json(Some("level.bin")));
    sandbox
}

#[test]
fn it_answers_only_its_own_page_and_serves_no_file_by_path() {
    let sandbox = hills();
    let view = View::start(&sandbox, "level.gltf");
    let (own, port) = (format!("Host: {}\r\n", view.address), view.address.strip_prefix("127.0.0.1:").unwrap());
    assert_eq!(view.send("GET /", &format!("{own}Origin: http://{}\r\n", view.address), "").0, 200);
    for headers in [
        String::new(),
        format!("Host: other.example:{port}\r\n"),
        format!("{own}Host: other.example\r\n"),
        format!("{own}Origin: null\r\n"),
        format!("{own}Origin: http://127.0.0.1:{port}.other.example\r\n"),
    ] {
        assert_eq!(["GET /", "POST /api/news"].map(|line| view.send(line, &headers, "null").0), [403; 2], "{headers}");
    }
    for path in [
        "/level.gltf",
        "/../level.gltf",
        "/%2e%2e/level.gltf",
        "/page/main.js",
        &format!("/{}", sandbox.path("level.gltf").display()).replace('\\', "/").replace("//", "/"),
    ] {
        assert_eq!(view.send(&format!("GET {path}"), &own, "").0, 404, "{path}");
    }
    view.ask("news", json!(0));
    assert!(!sandbox.path("level.hpk").exists());
}

#[test]
fn odd_questions_are_refused_and_it_goes_on() {
    let sandbox = hills();
    let view = View::start(&sandbox, "level.gltf");
    view.ask("news", json!(0));
    let stride = json!({"state": [9], "feet": [0, 0, 0], "ticks": 1e9, "wish": [0, 0, 0], "jump": false, "passes_dynamic": false});
    for (route, question) in [("walk", stride), ("pick", json!({})), ("leaks", json!({"at": [1e300, 0, 0]}))] {
        assert_eq!(view.post(route, &question).0, 422, "{route}");
    }
    let ray = |direction| json!({"origin": [2.5, 9, 0], "direction": direction, "reach": 99, "triggers": true});
    assert_eq!(view.ask("pick", ray([0, 0, 0])), Value::Null);
    assert_holds(
        &view.ask("pick", ray([0, -1, 0])),
        json!({"body": "Hill1", "point": [2.5, 1, 0], "material": {"name": "grass"}}),
    );
}

#[test]
fn a_pack_is_followed_and_a_damaged_one_keeps_the_last() {
    let sandbox = hills();
    let first = sandbox.cook("level.gltf")["id"].clone();
    let view = View::start(&sandbox, "level.hpk");
    assert_holds(&view.ask("news", json!(0)), json!({"level": first, "hasGhost": false}));
    let second = sandbox.cook("level.gltf --unmarked hull")["id"].clone();
    assert_holds(&view.ask("news", json!(1)), json!({"level": second, "isBroken": false}));
    sandbox.write("level.hpk", "junk");
    assert_holds(&view.ask("news", json!(2)), json!({"level": second, "isBroken": true}));
}

/// Two triangles of 1 m² that lean together like a tent, so that their hull has a floor where they have none.
fn tent(name: &str, extras: Value) -> Value {
    let corners: [[f32; 3]; 6] =
        [[-0.1, 0.0, -1.0], [-0.1, 0.0, 1.0], [0.0, 1.0, 0.0], [0.1, 0.0, 1.0], [0.1, 0.0, -1.0], [0.0, 1.0, 0.0]];
    let data = base64::Engine::encode(&base64::prelude::BASE64_STANDARD, bytemuck::cast_slice(&corners));
    json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0, 1, 2]}],
        "nodes": [
            {"name": name, "mesh": 0, "extras": extras, "scale": [-2, 2, 2]},
            {"name": "Leaves", "mesh": 0, "extras": {"collision": "none"}},
            {"name": "UCX_Stone", "mesh": 0, "translation": [9, 0, 0]},
        ],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 6, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 72}],
        "buffers": [{"byteLength": 72, "uri": format!("data:;base64,{data}")}],
    })
}

#[test]
fn the_ghost_is_what_the_game_draws_and_distances_are_from_the_body_s_own_mesh() {
    let sandbox = Sandbox::new();
    sandbox.write("level.gltf", tent("A", json!({"collision": "hull"})).to_string());
    sandbox.write("hullpack.toml", "[[rule]]\nnodes = 'Leaves'\ncollision = 'none'");
    let view = View::start(&sandbox, "level.gltf");
    view.ask("news", json!(0));
    assert_eq!(view.bundle("drawing", json!(true)).0["names"], json!(["A", "Leaves"]));
    // The middle of the floor is 0.1 from the foot of each side, which leans over it. Distances are before scaling.
    let farthest = view.array("measured", "distances").into_iter().fold(0.0, f32::max);
    assert!((farthest - 0.1 / 1.01_f32.sqrt()).abs() < 1e-3, "{farthest}");
    assert_eq!(view.array("edges", "vertices").len(), 8 * 2 * 3, "a pyramid has eight edges");
}

#[test]
fn a_body_of_a_prefab_is_shelved_picked_and_explained() {
    let sandbox = Sandbox::new();
    sandbox.write("level.gltf", tent("Tent", json!({"collision": "box", "collision_prefab": "Camp"})).to_string());
    let view = View::start(&sandbox, "level.gltf");
    view.ask("news", json!(0));
    let hit = view.ask("pick", json!({"origin": [99, 1, 0], "direction": [-1, 0, 0], "reach": 99, "triggers": false}));
    assert_eq!(hit["body"], "Camp › Tent");
    assert_holds(
        &view.ask("describe", json!({"name": hit["body"]})),
        json!({"explanation": {"node": "Tent", "prefab": "Camp"}}),
    );
}

#[test]
fn what_cannot_be_viewed_is_refused_at_once() {
    let sandbox = hills();
    sandbox.cook("level.gltf");
    sandbox.run("view missing.glb").exits(1).says("missing.glb");
    sandbox.run("view level.bin").exits(1).says("level.bin");
    sandbox.run("view .").exits(2).says("one level");
    sandbox.run("view level.hpk --unmarked hull").exits(2).says("cooked already");
    sandbox.run("view level.hpk --no-cache").exits(2).says("cooked already");
    sandbox.run("view level.hpk --poll").exits(2).says("--poll is for sources");
    let view = View::start(&sandbox, "level.hpk");
    sandbox.run(&format!("view level.hpk --port {}", view.address.rsplit(':').next().unwrap())).exits(1).says("--port");
}
