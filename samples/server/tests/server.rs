//! The real cooker, server and bots, on loopback.

mod relay;

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::relay::Relay;

const SERVER: &str = env!("CARGO_BIN_EXE_hullpack-server");
const COURTYARD: &str = include_str!("../../levels/courtyard.gltf");
/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// With the feature `jolt`, all these tests run on Jolt, and need a cooker that has it too.
const PAYLOAD: &str = if cfg!(feature = "jolt") { "--payload jolt" } else { "" };
const BACKEND: &str = if cfg!(feature = "jolt") { "--backend jolt" } else { "--backend rapier" };

/// Cargo cannot give a test the binary of another package. `cargo test --workspace` has put it beside ours.
static COOKER: LazyLock<PathBuf> = LazyLock::new(|| {
    let path = Path::new(SERVER).with_file_name(format!("hullpack{}", std::env::consts::EXE_SUFFIX));
    assert!(path.exists(), "{} is missing; run `cargo build -p hullpack-cooker` first", path.display());
    path
});

/// The folders `studio`, with the source and the private key, and `host`, with only the pack and the public key.
struct Site(tempfile::TempDir);

impl Site {
    fn new() -> Self {
        let site = Self(tempfile::tempdir().unwrap());
        ["studio", "host"].iter().for_each(|folder| fs::create_dir(site.path(folder)).unwrap());
        fs::write(site.path("studio/level.gltf"), COURTYARD).unwrap();
        assert!(site.cooker("keygen key").status().unwrap().success());
        fs::copy(site.path("studio/key.pub"), site.path("host/key.pub")).unwrap();
        site.cook("../host/level.hpk");
        site
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, program: &Path, folder: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.path(folder)).args(arguments.split_whitespace());
        command
    }

    fn cooker(&self, arguments: &str) -> Command {
        let payload = if arguments.starts_with("cook") || arguments.starts_with("watch") { PAYLOAD } else { "" };
        self.command(&COOKER, "studio", &format!("{arguments} {payload}"))
    }

    fn server(&self, arguments: &str) -> Command {
        let is_simulating = ["serve", "simulate", "--vehicles"].iter().any(|word| arguments.contains(word));
        let backend = if is_simulating { BACKEND } else { "" };
        self.command(SERVER.as_ref(), "host", &format!("{arguments} {backend} --trust key.pub"))
    }

    /// Cooks the level, and returns its id.
    fn cook(&self, output: &str) -> Value {
        let command = &mut self.cooker(&format!("cook level.gltf --key key --no-cache --json -o {output}"));
        Running::start(command).until(|_| true)["id"].take()
    }

    /// Puts a wall across the middle of the courtyard.
    fn add_wall(&self) {
        let marks = json!({"collision": "mesh", "collision_material": "Brick"});
        self.add_node(json!({"name": "NewWall", "mesh": 2, "scale": [3, 4, 1], "extras": marks}));
    }

    fn add_node(&self, node: Value) {
        let mut level: Value = serde_json::from_str(COURTYARD).unwrap();
        let index = level["nodes"].as_array().unwrap().len();
        level["nodes"].as_array_mut().unwrap().push(node);
        level["scenes"][0]["nodes"].as_array_mut().unwrap().push(index.into());
        fs::write(self.path("studio/level.gltf"), level.to_string()).unwrap();
    }

    /// Starts the server, and returns its address and its pack's id too.
    fn serve(&self, arguments: &str) -> (Running, String, Value) {
        let server = Running::start(&mut self.server(&format!("serve level.hpk --listen 127.0.0.1:0 {arguments}")));
        let mut line = server.event("listening");
        (server, line["address"].as_str().unwrap().to_owned(), line["pack"].take())
    }
}

struct Running {
    process: Child,
    lines: Receiver<Value>,
}

impl Running {
    fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, (sender, lines)) = (BufReader::new(process.stdout.take().unwrap()).lines(), channel());
        std::thread::spawn(move || output.try_for_each(|line| sender.send(line.ok()?.parse().unwrap()).ok()));
        Self { process, lines }
    }

    #[track_caller]
    fn until(&self, wanted: impl Fn(&Value) -> bool) -> Value {
        let deadline = Instant::now() + PATIENCE;
        let next = || self.lines.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok();
        std::iter::from_fn(next).find(wanted).expect("the line never came")
    }

    #[track_caller]
    fn event(&self, name: &str) -> Value {
        self.until(|line| line["event"] == name)
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// A client that speaks the protocol by itself.
fn client(server: &str) -> UdpSocket {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.connect(server).and_then(|()| socket.set_read_timeout(Some(PATIENCE))).unwrap();
    socket
}

fn play(client: &UdpSocket, pack: &Value, input: Value) -> Value {
    client.send(json!({"type": "play", "pack": pack, "input": input}).to_string().as_bytes()).unwrap();
    let mut buffer = [0; 2048];
    let length = client.recv(&mut buffer).unwrap();
    serde_json::from_slice(&buffer[..length]).unwrap()
}

#[test]
fn a_wall_that_is_saved_under_watch_stops_the_shots_of_connected_bots() {
    let site = Site::new();
    let watch = "watch level.gltf --key key --no-cache --json -o ../host/level.hpk";
    let watch = Running::start(&mut site.cooker(watch));
    watch.until(|_| true);
    let (server, address, _) = site.serve("--reload");
    let bots = Running::start(&mut site.server(&format!("bots level.hpk --connect {address} --bots 6 --ticks 7200")));
    bots.until(|line| line["hit"]["material"] == "Sandstone");

    site.add_wall();
    let (cooked, reloaded) = (watch.until(|line| line["id"].is_string()), server.event("reloaded"));
    assert_eq!((&reloaded["pack"], &reloaded["added"], &reloaded["changed"]), (&cooked["id"], &json!(1), &json!(0)));
    assert_eq!(bots.until(|line| line["hit"]["body"] == "NewWall")["hit"]["material"], "Brick");
}

#[test]
fn over_a_slow_and_lossy_link_clients_predict_hit_what_they_see_and_share_a_broken_wall() {
    let site = Site::new();
    site.add_node(json!({"name": "Start", "translation": [5, 0, 2.5], "extras": {"collision_marker": "spawn"}}));
    site.cook("../host/level.hpk");
    let (server, address, _) = site.serve("");
    let relay = Relay::to(address.parse().unwrap(), Duration::from_millis(100), 0.05);
    let play =
        |options| Running::start(&mut site.server(&format!("bots level.hpk --connect {} {options}", relay.address)));
    let early = play("--bots 4 --ticks 720");
    let mut breaks = vec![server.event("broke")];
    let late = play("--bots 1 --ticks 240");
    let [early, late] = [early, late].map(|bots| Vec::from_iter(bots.lines.iter()));
    breaks.extend(server.lines.try_iter().filter(|line| line["event"] == "broke"));
    let count = |line: &Value, field: &str| line[field].as_u64().unwrap();
    let events = |lines: &[Value], name: &str| Vec::from_iter(lines.iter().filter(|it| it["event"] == name).cloned());

    for (lines, bots) in [(&early, 4), (&late, 1)] {
        // A replica that differs from the server by one bit refuses the next delta, and its bot never gets to `done`.
        let done = &events(lines, "done")[0];
        assert!(count(done, "snapshots") == bots && count(done, "foreseen") > count(done, "corrected"), "{done}");
        let seen = events(lines, "bricks");
        for line in &seen {
            let newest = breaks.iter().rfind(|it| count(it, "tick") <= count(line, "tick"));
            assert_eq!(count(line, "bricks"), newest.map_or(16, |it| count(it, "bricks")), "{line}");
        }
        assert!((0..bots).all(|bot| seen.iter().any(|line| line["bot"] == bot && count(line, "bricks") < 16)));
    }
    assert!(count(&events(&early, "done")[0], "corrected") > 0, "players and props do get in the way");
    assert!(count(&events(&late, "bricks")[0], "bricks") < 16, "the snapshot has the broken wall");

    // In the 150 ms that a shot lags, its target runs three times its own radius.
    let mut aimed = events(&early, "hit");
    aimed.retain(|line| line["saw"].as_str().is_some_and(|name| name.starts_with("player")));
    let granted = aimed.iter().filter(|line| line["hit"]["body"] == line["saw"]).count();
    assert!(aimed.len() >= 20 && granted * 10 >= aimed.len() * 9, "{granted} of {}", aimed.len());
    assert!(relay.lost() > 100);
}

#[test]
fn a_client_waits_after_a_reload_and_a_newcomer_with_the_old_pack_is_turned_away() {
    let site = Site::new();
    fs::copy(site.path("host/level.hpk"), site.path("host/old.hpk")).unwrap();
    let (server, address, old) = site.serve("--reload");
    let player = client(&address);
    assert_eq!(play(&player, &old, json!({}))["type"], "state");

    site.add_wall();
    let new = site.cook("../host/level.hpk");
    server.event("reloaded");
    assert_eq!(play(&player, &old, json!({})), json!({"type": "wait", "pack": new}));
    assert_eq!(play(&player, &new, json!({}))["type"], "state");
    assert_eq!(play(&client(&address), &old, json!({})), json!({"type": "wrong_pack", "yours": old, "ours": new}));

    let refused = site.server(&format!("bots old.hpk --connect {address} --ticks 7200")).output().unwrap();
    let message = String::from_utf8(refused.stderr).unwrap();
    assert_eq!(refused.status.code(), Some(1));
    assert!([old, new].iter().all(|id| message.contains(id.as_str().unwrap())), "{message}");
}

#[test]
fn a_pack_from_an_untrusted_key_changes_nothing() {
    let site = Site::new();
    let (server, address, pack) = site.serve("--reload");
    ["studio/key", "studio/key.pub"].iter().for_each(|file| fs::remove_file(site.path(file)).unwrap());
    assert!(site.cooker("keygen key").status().unwrap().success());
    site.add_wall();
    site.cook("../host/level.hpk");
    assert!(server.event("reload_refused")["error"].as_str().unwrap().contains("untrusted"));
    assert_eq!(play(&client(&address), &pack, json!({}))["type"], "state");
}

#[test]
fn bad_datagrams_are_counted_and_no_input_beats_the_speed_limit() {
    let site = Site::new();
    let (server, address, pack) = site.serve("");
    let player = client(&address);
    let garbage: [&[u8]; 4] = [b"", b"\xff\x00", &[b'['; 9000], br#"{"type": "play", "pack": "no", "input": {}}"#];
    garbage.iter().for_each(|datagram| _ = player.send(datagram).unwrap());
    server.until(|line| line["event"] == "bad_datagrams" && line["total"] == 4);

    let cheat = json!({"walk": [3e38, -1e300], "shoot": [0, 0, 1e300]});
    let states: Vec<_> = (0..=20).map(|_| play(&player, &pack, cheat.clone())).collect();
    let (first, last) = (&states[0], &states[20]);
    let change =
        |pointer| last.pointer(pointer).unwrap().as_f64().unwrap() - first.pointer(pointer).unwrap().as_f64().unwrap();
    let speed = change("/position/0").hypot(change("/position/2")) / change("/tick") * 60.0;
    assert!(speed <= 6.1, "{speed} m/s");
}

#[test]
fn a_shot_knocks_a_prop_away() {
    let site = Site::new();
    let source = json!({
        "shapes": {"floor": {"plane": {"normal": [0, 1, 0]}}, "ball": {"sphere": {"radius": 1}, "density": 5}},
        "bodies": [{"name": "Floor", "shape": "floor"},
                   {"name": "Ball", "shape": "ball", "translation": [0, 1, 0], "motion": "dynamic"}]});
    fs::write(site.path("studio/ball.shapes.json"), source.to_string()).unwrap();
    assert!(site.cooker("cook ball.shapes.json --key key --no-cache -o ../host/level.hpk").status().unwrap().success());
    let (_server, address, pack) = site.serve("");
    let player = client(&address);
    let position = |state: &Value| [0, 1, 2].map(|axis| state["position"][axis].as_f64().unwrap());

    // It walks towards the ball until it sees it, and then stands and shoots.
    let (mut state, mut has_hit) = (play(&player, &pack, json!({})), false);
    for _ in 0..1200 {
        let ([x, y, z], ball) = (position(&state), state["nearby"].get(0).map(position));
        if ball.is_some_and(|[x, _, z]| x.hypot(z) > 0.2) {
            return assert!(has_hit);
        }
        let input = ball.map_or(json!({"walk": [-x, -z]}), |_| json!({"shoot": [-x, -0.7 - y, -z]}));
        state = play(&player, &pack, input);
        has_hit |= state["hit"]["body"] == "Ball";
    }
    panic!("the ball never moved: {state}");
}

#[test]
fn a_player_pushes_the_doors_of_the_gate_open_and_they_swing_shut() {
    let site = Site::new();
    site.add_node(json!({"name": "Start", "translation": [0, 0, 10], "extras": {"collision_marker": "spawn"}}));
    site.cook("../host/level.hpk");
    let (_server, address, pack) = site.serve("");
    let player = client(&address);
    // How far south of the gate's line each door's centre is.
    let swings = |state: &Value| {
        let doors = state["nearby"]
            .as_array()
            .unwrap()
            .iter()
            .filter(|thing| thing["name"].as_str().unwrap().ends_with("/Door"));
        Vec::from_iter(doors.map(|door| door["position"][2].as_f64().unwrap() - 12.0))
    };

    let (mut z, mut widest) = (10.0, 0.0_f64);
    for _ in 0..900 {
        let state = play(&player, &pack, json!({"walk": [0.0, if z < 15.0 { 0.4 } else { 0.0 }]}));
        let [a, b] = swings(&state)[..] else { panic!("{state}") };
        (z, widest) = (state["position"][2].as_f64().unwrap(), widest.max(a.min(b)));
        if z >= 15.0 && a.abs().max(b.abs()) < 0.1 {
            return assert!(widest > 0.3, "they opened by {widest} m");
        }
    }
    panic!("the player got to z = {z}, and the doors opened by {widest} m");
}

#[test]
fn a_soak_never_tunnels_and_follows_its_seed() {
    let site = Site::new();
    let soak = |seed| Running::start(&mut site.server(&format!("soak level.hpk --bots 16 --ticks 600 --seed {seed}")));
    let [first, again, other] = [1, 1, 2].map(|seed| soak(seed).until(|_| true));
    assert_eq!((&first["steps"], &first["tunnelled"], &other["tunnelled"]), (&json!(9600), &json!(0), &json!(0)));
    assert!(first["grounded_share"].as_f64().unwrap() > 0.4, "{first}");
    assert_eq!(first["state_hash"], again["state_hash"]);
    assert_ne!(first["state_hash"], other["state_hash"]);
}

#[test]
fn vehicles_soak_without_tunnelling_and_alike_each_time() {
    let site = Site::new();
    let soak = || Running::start(&mut site.server("soak level.hpk --bots 4 --vehicles 3 --ticks 600")).until(|_| true);
    let (first, again) = (soak(), soak());
    let vehicles = &first["vehicles"];
    assert_eq!((&vehicles["steps"], &vehicles["tunnelled"], &first["tunnelled"]), (&json!(1800), &json!(0), &json!(0)));
    assert!(vehicles["metres"].as_f64().unwrap() > 30.0, "{first}");
    assert_eq!(first["state_hash"], again["state_hash"]);
}

#[test]
fn a_simulation_prints_the_origin_of_each_moving_body_in_the_levels_coordinates() {
    let site = Site::new();
    let far = 50_000.0;
    let source = json!({
        "shapes": {
            "floor": {"box": {"half_extents": [5, 0.5, 5]}},
            "ball": {"sphere": {"radius": 0.5}},
            "raised": {"compound": {"children": [{"shape": "ball", "translation": [0, 2, 0]}]}}},
        "bodies": [
            {"name": "Floor", "shape": "floor", "translation": [far, -0.5, 0]},
            {"name": "Lands", "shape": "raised", "translation": [far, -1, 0], "motion": "dynamic"},
            {"name": "Falls", "shape": "ball", "translation": [far, 0, 20], "motion": "dynamic"},
            {"name": "Lift", "shape": "ball", "translation": [far, 3, 40], "motion": "kinematic"}]});
    fs::write(site.path("studio/drop.shapes.json"), source.to_string()).unwrap();
    assert!(site.cooker("cook drop.shapes.json --key key --no-cache -o ../host/level.hpk").status().unwrap().success());

    let output = site.server("simulate level.hpk --ticks 120").output().unwrap();
    let lines: Vec<Value> = output.stdout.lines().map(|line| line.unwrap().parse().unwrap()).collect();
    // Two seconds of free fall cover g t² / 2, and end at the speed g t.
    let expected =
        [("Lands", [far, -1.5, 0.0], 0.0), ("Falls", [far, -19.62, 20.0], -19.62), ("Lift", [far, 3.0, 40.0], 0.0)];
    assert_eq!(lines.len(), expected.len());
    for (line, (name, position, speed)) in lines.iter().zip(expected) {
        let is_near = |field: &str, wanted: &[f64]| {
            wanted.iter().enumerate().all(|(axis, wanted)| (line[field][axis].as_f64().unwrap() - wanted).abs() < 0.05)
        };
        assert_eq!(line["body"], name);
        assert!(is_near("position", &position) && is_near("velocity", &[0.0, speed, 0.0]), "{line}");
        assert!(is_near("rotation", &[0.0, 0.0, 0.0, 1.0]) && is_near("angular_velocity", &[0.0; 3]), "{line}");
    }
}

#[test]
fn jolt_without_its_payload_warns_of_a_fallback_or_says_what_to_do() {
    let site = Site::new();
    let simulate = |fallback: Option<&str>| {
        let mut rock = json!({"hull": {"points": [[0, 0, 0], [1, 0, 0], [0, 1, 0], [0, 0, 1]]}});
        fallback.into_iter().for_each(|fallback| rock["fallback"] = json!(fallback));
        let source = json!({"shapes": {"rock": rock}, "bodies": [{"name": "Rock", "shape": "rock"}]});
        fs::write(site.path("studio/rock.shapes.json"), source.to_string()).unwrap();
        let cook = "cook rock.shapes.json --key key --no-cache -o ../host/level.hpk";
        assert!(site.command(&COOKER, "studio", cook).status().unwrap().success());
        let simulate = "simulate level.hpk --ticks 1 --backend jolt --trust key.pub";
        let output = site.command(SERVER.as_ref(), "host", simulate).output().unwrap();
        (output.status.success(), String::from_utf8(output.stderr).unwrap())
    };
    let remedy = if cfg!(feature = "jolt") { "--payload jolt" } else { "--features jolt" };
    for (fallback, runs) in [(None, false), (Some("box"), cfg!(feature = "jolt"))] {
        let (has_run, message) = simulate(fallback);
        assert!(has_run == runs && message.contains(remedy), "{message}");
    }
}

#[test]
fn the_server_depends_on_no_importer_image_library_or_cooker() {
    let arguments = "tree --offline --package hullpack-server --edges normal --prefix none".split(' ');
    let tree = String::from_utf8(Command::new(env!("CARGO")).args(arguments).output().unwrap().stdout).unwrap();
    let has = |name: &str| tree.lines().any(|line| line.starts_with(name));
    assert!(
        has("hullpack-rapier") && !["gltf", "image", "png", "draco", "hullpack-cooker"].into_iter().any(has),
        "{tree}"
    );
}

#[test]
fn players_start_at_the_markers_and_then_beside_them() {
    let site = Site::new();
    let marker = |x: i32| json!({"kind": "spawn", "translation": [x, 0, 40]});
    let level = json!({
        "shapes": {"ground": {"plane": {"normal": [0, 1, 0]}}},
        "bodies": [{"shape": "ground"}],
        "markers": [marker(-30), marker(30), {"kind": "pickup"}],
    });
    fs::write(site.path("studio/marked.shapes.json"), level.to_string()).unwrap();
    let cook = "cook marked.shapes.json --key key --no-cache -o ../host/level.hpk";
    assert!(site.cooker(cook).output().unwrap().status.success());

    let (_server, address, pack) = site.serve("");
    let players = [(); 3].map(|()| client(&address));
    let [first, second, third] = players.each_ref().map(|player| {
        let state = play(player, &pack, json!({}));
        [0, 2].map(|axis| state["position"][axis].as_f64().unwrap())
    });
    assert_eq!((first[0].abs(), first[0] + second[0], first[1], second[1]), (30.0, 0.0, 40.0, 40.0));
    assert!((0.5..3.0).contains(&(third[0].abs() - 30.0).hypot(third[1] - 40.0)), "{third:?}");
}
