//! The shared cache, through the `hullpack` binary, against a real server and against ones that misbehave.
//!
//! `.ci/remote-cache` starts the real one, and gives its bucket and credentials in variables that begin with `TEST_`.

mod machine;
mod mock;
#[expect(dead_code, reason = "these tests need only some of it")]
#[path = "../cli/sandbox.rs"]
mod sandbox;

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Condvar, Mutex};
use std::time::Duration;

use self::machine::{Machine, PROPS};
use self::mock::Mock;
use self::sandbox::Ran;

const TEAM: &[&str] = &["anna", "build"];

fn setting(name: &str) -> String {
    std::env::var(format!("TEST_{name}")).expect("run these tests with .ci/remote-cache")
}

/// A place in the real server that nothing else uses.
fn new_url() -> String {
    format!("{}/cache/a%20team/{}", setting("SERVER"), fastrand::u64(..))
}

#[test]
fn a_second_machine_cooks_only_what_is_quicker_to_cook_and_then_needs_no_store() {
    let (url, first, second) = (new_url(), Machine::of("build", TEAM), Machine::of("anna", TEAM));
    assert_eq!(first.cook(&url, "").has_no_warning().cooked_fetched_uploaded(), [2 * PROPS, 0, PROPS]);
    assert_eq!(second.cook(&url, "").has_no_warning().cooked_fetched_uploaded(), [PROPS, PROPS, 0]);

    let unused = Mock::empty();
    assert_eq!(second.cook(&format!("{}/cache", unused.url), "").cooked_fetched_uploaded(), [0; 3]);
    assert_eq!(unused.requests(""), [""; 0]);
}

#[test]
fn a_url_of_s3_takes_its_server_from_the_environment_whose_values_may_end_in_a_line_break() {
    let (url, machine) = (new_url(), Machine::of("anna", TEAM));
    machine.cook(&url, "--no-cache");
    let mut command = machine.cook_command(&url.replace(&setting("SERVER"), "s3:/"), "");
    command.envs(["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"].map(|name| (name, setting(name) + "\r\n")));
    command.env("AWS_ENDPOINT_URL", setting("SERVER")).env("AWS_SESSION_TOKEN", "");
    assert_eq!(machine.run(&mut command).has_no_warning().cooked_fetched_uploaded(), [PROPS, PROPS, 0]);
}

#[test]
fn nothing_is_uploaded_when_read_only_or_without_a_listed_key() {
    let store = Mock::empty();
    let url = format!("{}/cache", store.url);
    Machine::of("anna", TEAM).cook(&url, "--remote-cache-read-only").has_no_warning();
    Machine::of("guest", TEAM).cook(&url, "").has_no_warning().says_once("note", "does not list your key");
    Ran::of(&mut Machine::of("anna", TEAM).command(&format!("check props --remote-cache {url}"))).exits(0);
    assert_eq!([store.requests("GET").len(), store.requests("PUT").len()], [3 * PROPS as usize, 0]);

    Machine::of("anna", &[]).cook(&url, "").says_once("warning", "lists no signer");
    assert_eq!(store.requests("").len(), 3 * PROPS as usize);
}

#[test]
fn what_a_check_has_cooked_is_uploaded_by_the_next_cook_and_not_cooked_again() {
    let (store, machine) = (Mock::empty(), Machine::of("build", TEAM));
    let url = format!("{}/cache", store.url);
    Ran::of(&mut machine.command(&format!("check props --remote-cache {url}"))).exits(0);
    assert_eq!(machine.cook(&url, "").cooked_fetched_uploaded(), [0, 0, PROPS]);
    assert_eq!(machine.cook(&url, "").cooked_fetched_uploaded(), [0; 3]);
}

#[test]
fn entries_of_a_stranger_are_passed_over_and_replaced() {
    let (url, ours) = (new_url(), Machine::of("anna", TEAM));
    Machine::of("stranger", &["stranger"]).cook(&url, "");
    let cook = ours.cook(&url, "--no-cache").says_once("warning", "which the project does not list");
    assert_eq!(cook.cooked_fetched_uploaded(), [2 * PROPS, 0, PROPS]);
    assert_eq!(ours.cook(&url, "--no-cache").has_no_warning().cooked_fetched_uploaded(), [PROPS, PROPS, 0]);
}

#[test]
fn what_was_fetched_is_forgotten_once_its_signer_is_struck_off() {
    let (url, ours) = (new_url(), Machine::of("anna", TEAM));
    Machine::of("build", TEAM).cook(&url, "");
    ours.cook(&url, "");
    ours.list(&["anna"]);
    assert_eq!(ours.cook(&url, "").cooked_fetched_uploaded(), [PROPS, 0, PROPS]);
}

#[test]
fn a_store_that_is_down_slow_or_wrong_gives_one_warning_and_the_same_packs() {
    let closed = format!("http://{}", TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap());
    let silent = Mock::start(|_| {
        loop {
            std::thread::park();
        }
    });
    let read_only = Mock::start(|head| (if head.starts_with("GET") { 404 } else { 403 }, String::new()));
    for (server, options, words) in [
        (closed, "", "refused"),
        (silent.url.clone(), "--remote-cache-timeout 0.2", "did not answer within 0.2 s"),
        (Mock::start(|_| (500, String::new())).url, "", "status 500"),
        (Mock::start(|_| (200, "<html>Sign in to the hotel's network</html>".into())).url, "", "damaged"),
        (read_only.url, "", "cannot upload to the shared cache: it denied access"),
        (setting("SERVER"), "", "the bucket does not exist"),
    ] {
        Machine::of("anna", TEAM).cook(&format!("{server}/no-bucket"), options).says_once("warning", words);
    }
    assert_eq!(silent.requests("PUT"), [""; 0]);
}

#[test]
fn the_inputs_of_a_folder_are_fetched_at_once_even_by_one_thread() {
    static ARRIVALS: (Mutex<u64>, Condvar) = (Mutex::new(0), Condvar::new());
    let store = Mock::start(|_| {
        let mut count = ARRIVALS.0.lock().unwrap();
        *count += 1;
        ARRIVALS.1.notify_all();
        let waited = ARRIVALS.1.wait_timeout_while(count, Duration::from_secs(30), |count| *count < PROPS).unwrap();
        (if waited.1.timed_out() { 400 } else { 404 }, String::new())
    });
    let options = "--jobs 1 --remote-cache-read-only --remote-cache-timeout 60";
    Machine::of("anna", TEAM).cook(&format!("{}/cache", store.url), options).has_no_warning();
}

#[test]
fn no_credential_is_ever_printed() {
    let (machine, echo) = (Machine::of("anna", TEAM), Mock::start(|head| (403, head.to_owned())));
    let names = ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"];
    for (url, secret, status, words) in [
        (format!("{}/cache", echo.url), "hunter2", 0, "denied access"),
        (new_url(), "hunter2", 0, "cannot fetch"),
        (new_url(), "hunter2\u{e9}", 2, "no server accepts"),
        (new_url().replace("://", "://anna:hunter2@"), "hunter2", 2, "may have no user"),
        (new_url() + "?X-Amz-Credential=hunter2", "hunter2", 2, "may have no user"),
        ("hunter2".into(), "hunter2", 2, "must begin with s3://"),
    ] {
        let mut command = machine.command(&format!("cook props --key own.key --no-cache --remote-cache {url}"));
        let ran = Ran::of(command.envs(names.map(|name| (name, secret)))).exits(status).says(words);
        assert!(!(ran.stdout + &ran.stderr).contains("hunter2"), "{}", ran.stderr);
    }
    assert!(echo.requests("GET")[0].contains("hunter2"), "the server had it to repeat");
}

#[test]
fn the_metadata_service_is_asked_only_on_request() {
    for (options, is_asked) in [("", false), ("--remote-cache-metadata", true)] {
        let (machine, store) = (Machine::of("anna", TEAM), Mock::empty());
        machine.run(&mut machine.cook_command(&format!("{}/cache", store.url), options)).has_no_warning();
        assert_eq!(!machine.metadata.requests("").is_empty(), is_asked);
        assert!(store.requests("").iter().all(|head| head.contains("Credential=ROLE/") == is_asked));
    }
}
