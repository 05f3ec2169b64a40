//! The manual says what the program does.

use hullpack_cooker::Code;

use crate::sandbox::Sandbox;

#[test]
fn the_page_of_diagnostics_lists_every_code_and_no_other() {
    let rows = include_str!("../../docs/diagnostics.md").lines().filter_map(|line| line.strip_prefix("| `"));
    let mut listed: Vec<_> = rows.map(|row| row.split('`').next().unwrap()).collect();
    let mut all: Vec<_> = Code::ALL.iter().map(|code| code.name()).collect();
    listed.sort_unstable();
    all.sort_unstable();
    assert_eq!(listed, all);
}

#[test]
fn the_committed_schema_is_current() {
    let printed = Sandbox::new().run("schema").exits(0).json();
    let committed: serde_json::Value = serde_json::from_str(include_str!("../../docs/shapes.schema.json")).unwrap();
    assert!(printed == committed, "run `hullpack schema > docs/shapes.schema.json`");
}

#[test]
fn the_examples_of_shapes_files_cook() {
    let sandbox = Sandbox::new();
    let counts = include_str!("../../docs/shapes-json.md").split("```json").skip(1).map(|rest| {
        sandbox.write("example.shapes.json", rest.split_once("```").unwrap().0);
        let report = sandbox.cook("example.shapes.json --strict");
        ["bodies", "joints"].map(|key| report[key].as_u64().unwrap())
    });
    assert_eq!(Vec::from_iter(counts), [[2, 0], [2, 2], [0, 0]]);
}

#[test]
fn the_page_on_the_command_line_has_every_option_of_cooking() {
    let help = Sandbox::new().run("watch --help").exits(0).stdout;
    let options = help.split(|letter: char| letter != '-' && !letter.is_alphabetic());
    for option in options.filter(|word| word.starts_with("--")) {
        assert!(include_str!("../../docs/command-line.md").contains(option), "{option} is not documented");
    }
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let sandbox = Sandbox::new();
    let (help, completions) = (sandbox.run("--help").exits(0).stdout, sandbox.run("completions fish").exits(0).stdout);
    sandbox.run("man -o pages").exits(0);
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let commands: Vec<_> =
        listed.filter_map(|line| line.split_whitespace().next()).filter(|&name| name != "help").collect();
    assert!(commands.contains(&"cook"), "{help}");
    for command in commands {
        let example = format!("hullpack {command}");
        let help = sandbox.run(&format!("{command} --help")).exits(0).stdout;
        assert!(help.split_once("Example").is_some_and(|(_, rest)| rest.contains(&example)), "{help}");
        assert!(sandbox.path(&format!("pages/hullpack-{command}.1")).exists() && completions.contains(command));
    }
}
