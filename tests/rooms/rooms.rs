//! Each top-level module, or *room*, may name only those before it. `docs/architecture.md` says what each holds.

use std::fs;
use std::path::{Path, PathBuf};

use proc_macro2::{Delimiter, TokenStream, TokenTree};

const RUNTIME: &str = "journal math tree kernel artifact shape contact query pack body joint stage character vehicle past dynamics backend world";
const COOKER: &str = "aabb report description store import validate cook pack driver cli";

fn sources(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    // Tests and the conformance suite use the crate from outside, as a game would.
    let is_client =
        |path: &PathBuf| ["tests", "testing", "conformance"].iter().any(|name| path.file_stem().unwrap() == *name);
    entries
        .filter(|path| !is_client(path))
        .flat_map(|path| if path.is_dir() { sources(&path) } else { vec![path] })
        .collect()
}

/// Collects the first name of each path that starts at the crate's root. `depth` counts the modules above the code.
fn root_names(code: TokenStream, depth: usize, names: &mut Vec<String>) {
    let tokens: Vec<_> = code.into_iter().collect();
    let is = |at: usize, word: &str| tokens.get(at).is_some_and(|token| token.to_string() == word);
    for (at, token) in tokens.iter().enumerate() {
        // `::` is two tokens, so each step of a path is three.
        let supers = (0..).take_while(|step| is(at + 3 * step, "super") && is(at + 3 * step + 1, ":")).count();
        let steps = if is(at, "crate") && is(at + 1, ":") {
            1
        } else if supers == depth {
            supers
        } else {
            0
        };
        match (token, tokens.get(at + 3 * steps)) {
            (TokenTree::Group(_), _) if at >= 2 && is(at - 2, "mod") && is(at - 1, "tests") => {}
            (TokenTree::Group(group), _) => root_names(group.stream(), depth, names),
            (_, Some(TokenTree::Group(list))) if steps > 0 && list.delimiter() == Delimiter::Brace => {
                let items: Vec<_> = list.stream().into_iter().map(|token| token.to_string()).collect();
                names.extend(items.split(|token| token == ",").filter_map(|item| item.first().cloned()));
            }
            (_, Some(name)) if steps > 0 => names.push(name.to_string()),
            _ => {}
        }
    }
}

/// A public item that is named through the root belongs to the room from which the root takes it.
fn room_of<'a>(name: &'a str, root: &'a str) -> Option<&'a str> {
    let words = |text: &'a str| text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    if name.starts_with(char::is_lowercase) {
        return Some(name);
    }
    let mut exports = root.split("pub use ").skip(1).filter_map(|rest| rest.split(';').next());
    words(exports.find(|export| words(export).any(|word| word == name))?)
        .find(|word| !["", "self", "crate"].contains(word))
}

fn breaches(source: &str, depth: usize, room: &str, order: &str, root: &str) -> Vec<String> {
    let rank = |room: &str| order.split(' ').position(|known| known == room);
    assert!(rank(room).is_some(), "`{room}` has no place in the order of rooms");
    let mut names = Vec::new();
    root_names(source.parse().unwrap(), depth, &mut names);
    names.retain(|name| room_of(name, root).and_then(rank) > rank(room));
    names
}

fn assert_ordered(folder: &str, order: &str) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(folder);
    let (root, mut found) = (fs::read_to_string(folder.join("lib.rs")).unwrap(), Vec::new());
    for file in sources(&folder).into_iter().filter(|file| file.extension().is_some_and(|it| it == "rs")) {
        let inner = file.strip_prefix(&folder).unwrap().with_extension("");
        let room = inner.iter().next().unwrap().to_str().unwrap();
        if !["lib", "main"].contains(&room) {
            let depth = inner.iter().filter(|&part| part != "mod").count();
            let names = breaches(&fs::read_to_string(&file).unwrap(), depth, room, order, &root);
            found.extend(names.iter().map(|name| format!("{} names {name}", inner.display())));
        }
    }
    assert!(found.is_empty(), "these import from a later room: {found:#?}");
}

#[test]
fn the_runtime_keeps_its_order() {
    assert_ordered("runtime/src", RUNTIME);
}

#[test]
fn the_cooker_keeps_its_order() {
    assert_ordered("cooker/src", COOKER);
}

#[test]
fn a_later_room_is_found_however_it_is_spelt() {
    let found = |source| breaches(source, 2, "shape", RUNTIME, "pub use world::{Batch, World};\npub use math::Pose;");
    assert_eq!(found("use crate::{Pose, World, stage::{A, B}, tree::C};"), ["World", "stage"]);
    assert_eq!(found("fn f() { super::super::pack::open(super::query) }"), ["pack"]);
    assert!(found("/// [`crate::World`]\npub(crate) fn f() {} mod tests { use crate::World; }").is_empty());
}
