//! Where the key comes from; `keygen` and `sign`.

use hullpack::PublicKey;
use hullpack_cooker::SigningKey;

use crate::level::ball;
use crate::sandbox::{Ran, Sandbox, codes};

const OPENSSL_KEY: &str = include_str!("../keys/openssl-throwaway.key");
const OPENSSL_PUBLIC_KEY: &str = include_str!("../keys/openssl-throwaway.key.pub");

fn sandbox_with_key() -> (Sandbox, PublicKey) {
    let sandbox = Sandbox::new();
    sandbox.write("a.shapes.json", ball(1.0, [1.0; 3]));
    sandbox.run("keygen studio.key").exits(0);
    let public_key = String::from_utf8(sandbox.read("studio.key.pub")).unwrap().parse().unwrap();
    (sandbox, public_key)
}

#[test]
fn keys_are_read_and_written_as_openssl_does() {
    let key = SigningKey::from_pem(OPENSSL_KEY).unwrap();
    assert!(key.to_pem().lines().eq(OPENSSL_KEY.lines()));
    assert!(key.public_key().to_pem().lines().eq(OPENSSL_PUBLIC_KEY.lines()));
}

#[test]
fn the_option_comes_before_the_variable_and_that_before_the_development_key() {
    let (sandbox, studio) = sandbox_with_key();
    let cook = |arguments: &str| Ran::of(sandbox.command(arguments).env("HULLPACK_KEY", OPENSSL_KEY)).exits(0);
    cook("cook a.shapes.json --key studio.key");
    assert_eq!(sandbox.open("a.hpk").signer(), studio);
    assert_eq!(cook("cook a.shapes.json").stderr, "");
    assert_eq!(Ok(sandbox.open("a.hpk").signer()), OPENSSL_PUBLIC_KEY.parse());

    let [first, second] = [(); 2].map(|()| sandbox.cook("a.shapes.json"));
    assert_eq!(codes(&second, "note"), ["development-key"]);
    assert_eq!(first["signer"], second["signer"]);
}

#[test]
fn a_variable_moves_the_development_key_and_the_cache() {
    let (sandbox, _) = sandbox_with_key();
    Ran::of(sandbox.command("cook a.shapes.json").env("HULLPACK_HOME", "elsewhere")).exits(0);
    assert!(["elsewhere/development.key", "elsewhere/shapes"].iter().all(|name| sandbox.path(name).exists()));
    assert!(!sandbox.path(".home").exists());
}

#[test]
fn an_empty_secret_and_a_public_key_are_refused() {
    let (sandbox, _) = sandbox_with_key();
    let line = Ran::of(sandbox.command("cook a.shapes.json --json").env("HULLPACK_KEY", "")).exits(1).json();
    assert_eq!(codes(&line, "error"), ["invalid-key"]);
    sandbox.run("cook a.shapes.json --key studio.key.pub").exits(1).says("this is a public key");
    assert!(!sandbox.path("a.hpk").exists());
}

#[test]
fn only_the_configured_signer_may_cook_and_anyone_may_check() {
    let (sandbox, studio) = sandbox_with_key();
    sandbox.write("hullpack.toml", format!("signer = \"{studio}\""));
    sandbox.run("cook a.shapes.json").exits(1).says("invalid-key").says(&studio.to_string());
    sandbox.run("check a.shapes.json").exits(0);
    sandbox.cook("a.shapes.json --key studio.key");
}

#[test]
fn keygen_never_overwrites_and_only_the_private_key_is_private() {
    let (sandbox, _) = sandbox_with_key();
    let key = sandbox.read("studio.key");
    sandbox.run("keygen studio.key").exits(1).says("never overwritten");
    assert_eq!(sandbox.read("studio.key"), key);
    sandbox.write("other.key.pub", "kept");
    sandbox.run("keygen other.key").exits(1);
    assert!(!sandbox.path("other.key").exists());

    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        sandbox.cook("a.shapes.json");
        let mode = |name| sandbox.path(name).metadata().unwrap().permissions().mode() & 0o777;
        assert_eq!([mode("studio.key"), mode("a.hpk")], [0o600, mode("a.shapes.json")]);
    }
}

#[test]
fn signing_again_equals_cooking_with_that_key_and_vouches_for_no_damage() {
    let (sandbox, _) = sandbox_with_key();
    sandbox.cook("a.shapes.json");
    sandbox.run("sign a.hpk").exits(2);
    sandbox.run("sign a.hpk --key studio.key --trust studio.key.pub").exits(1).says("untrusted");
    let mut damaged = sandbox.read("a.hpk");
    *damaged.last_mut().unwrap() ^= 1;
    sandbox.write("damaged.hpk", &damaged);
    sandbox.run("sign damaged.hpk --key studio.key").exits(1).says("is damaged");

    sandbox.run("sign a.hpk --key studio.key").exits(0);
    assert!(sandbox.read("a.hpk") == sandbox.cold_cook("a.shapes.json --key studio.key"));
}
