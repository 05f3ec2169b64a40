use super::yard;
use crate::sandbox::Sandbox;

/// `level.hpk`, signed with `ours` and not with `theirs`.
fn signed() -> Sandbox {
    let sandbox = Sandbox::with_level(&yard());
    for arguments in ["keygen ours", "keygen theirs", "sign level.hpk --key ours"] {
        sandbox.run(arguments).exits(0);
    }
    sandbox
}

#[test]
fn a_pack_is_called_trusted_only_if_a_given_key_signed_it() {
    let sandbox = signed();
    let id = sandbox.open("level.hpk").id();
    let trusted = sandbox.run(&format!("verify level.hpk --trust theirs.pub --trust ours.pub --id {id}")).exits(0);
    assert!(trusted.stdout.contains("trusted key") && trusted.stdout.contains(&id.to_string()));
    assert!(!sandbox.run("verify level.hpk").exits(0).says("anyone can sign").stdout.contains("trusted"));
}

#[test]
fn each_kind_of_damage_is_refused_by_name() {
    let sandbox = signed();
    let intact = sandbox.read("level.hpk");
    let flipped = |at: usize| {
        let mut bytes = intact.clone();
        bytes[at] ^= 4;
        bytes
    };
    let id = sandbox.open("level.hpk").id();
    let id_at = intact.windows(32).position(|bytes| bytes == id.as_bytes()).unwrap();
    for (bytes, words) in [
        (flipped(0), "not a hullpack pack"),
        (flipped(id_at), "signature does not match"),
        (flipped(intact.len() - 1), "do not have the signed hash"),
        (intact[..intact.len() - 1].to_vec(), "truncated"),
        (intact[..20].to_vec(), "truncated"),
        ([&intact[..], &[0]].concat(), "1 trailing byte"),
    ] {
        sandbox.write("damaged.hpk", bytes);
        let refusal = sandbox.run("verify damaged.hpk --trust ours.pub").exits(1).says("damaged.hpk").says(words);
        assert_eq!(refusal.stdout, "");
    }
}

#[test]
fn another_id_and_a_wrong_key_file_are_refused() {
    let sandbox = signed();
    sandbox.run(&format!("verify level.hpk --trust ours.pub --id {}", "ab".repeat(32))).exits(1).says("unexpected id");
    sandbox.run("verify level.hpk --id ab").exits(2);
    sandbox.run("verify level.hpk --trust ours").exits(1).says("this is a private key");
    sandbox.run("verify missing.hpk").exits(1).says("missing.hpk: cannot read");
}

#[test]
fn every_command_refuses_an_untrusted_key() {
    let sandbox = signed();
    for command in ["verify", "inspect", "query", "diff level.hpk", "export -o out", "render -o out"] {
        sandbox.run(&format!("{command} level.hpk --trust theirs.pub")).exits(1).says("untrusted key");
    }
    assert!(!sandbox.path("out").exists());
}
