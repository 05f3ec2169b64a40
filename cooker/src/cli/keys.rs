//! Finding the signing key, and the `keygen` and `sign` commands.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hullpack_schema::format::header::{HEADER_LENGTH, Header};

use super::Failure;
use super::signers::Signers;
use crate::pack::{SigningKey, SigningKeyError};
use crate::report::{Code, Diagnostic, Printable};
use crate::store::publish;

const VARIABLE: &str = "HULLPACK_KEY";

/// The key in `file`, else the one in the environment, if either was given.
pub(super) fn given(file: Option<&Path>) -> Result<Option<SigningKey>, Diagnostic> {
    if let Some(file) = file {
        let help = "Name a private key that `hullpack keygen` or `openssl genpkey -algorithm ed25519` made.";
        let fault = |error| Diagnostic::error(Code::InvalidKey, format!("cannot use the key: {error}"), help);
        return SigningKey::read(file).map(Some).map_err(|error| fault(error).in_file(file));
    }
    let Some(text) = env::var_os(VARIABLE) else { return Ok(None) };
    SigningKey::from_pem(&text.to_string_lossy()).map(Some).map_err(|error| {
        let help = match error {
            SigningKeyError::Empty => "Check that this job can read the secret. To use the development key, unset it.",
            _ => "Set it to the text of the private key. A path goes with --key.",
        };
        Diagnostic::error(Code::InvalidKey, format!("cannot use {VARIABLE}: {error}"), help)
    })
}

/// The development key, and the note that says so.
pub(super) fn development() -> Result<(SigningKey, Diagnostic), Diagnostic> {
    let help = "For packs that you ship, make a key with `hullpack keygen`, and give it with --key or HULLPACK_KEY.";
    let (key, path) = SigningKey::development()
        .map_err(|error| Diagnostic::error(Code::InvalidKey, format!("cannot use a development key: {error}"), help))?;
    let message = format!("signed with your development key; a game trusts it by {}.pub", path.display());
    Ok((key, Diagnostic::note(Code::DevelopmentKey, message, help).in_file(path)))
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullpack keygen studio.key    Writes studio.key and studio.key.pub")]
pub(super) struct Keygen {
    /// Where the private key goes. The public key goes beside it as FILE.pub; neither is ever overwritten
    file: PathBuf,
}

impl Keygen {
    pub(super) fn run(self) -> Result<(), Failure> {
        let made = SigningKey::generate().and_then(|key| Ok((key.save(&self.file)?, key.public_key())));
        let (public_path, signer) = made.map_err(|error| match error {
            SigningKeyError::Io(error) if error.kind() == io::ErrorKind::AlreadyExists => Failure::in_file(
                &self.file,
                "it or its .pub already exists, and keys are never overwritten; choose another name",
            ),
            error => Failure::in_file(&self.file, error),
        })?;
        let (private, public) = (Printable(self.file.display()), Printable(public_path.display()));
        Ok(writeln!(io::stdout(), "private  {private} (keep it secret)\npublic   {public}\nsigner   {signer}")?)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  hullpack sign level.hpk --key release.key --trust build.key.pub")]
pub(super) struct Sign {
    /// The pack, which is checked in full and then replaced
    pack: PathBuf,
    /// The private key to sign with [default: the PEM in HULLPACK_KEY]
    #[arg(long, value_name = "FILE")]
    key: Option<PathBuf>,
    #[command(flatten)]
    signers: Signers,
}

impl Sign {
    pub(super) fn run(self) -> Result<(), Failure> {
        let missing = || Failure::Usage(format!("give the key to sign with, by --key or {VARIABLE}"));
        let key = given(self.key.as_deref())?.ok_or_else(missing)?;

        // A new signature must not vouch for damage.
        let pack = self.signers.open(&self.pack)?;
        pack.verify()?;
        let bytes = pack.as_bytes();
        let manifest = Header::read(bytes).and_then(|header| header.manifest(bytes));
        let manifest = manifest.map_err(|error| Failure::in_file(&self.pack, error))?;
        publish(&self.pack, &[&key.sign(manifest), &bytes[HEADER_LENGTH..]])?;
        let (path, id, signer) = (Printable(self.pack.display()), pack.id(), key.public_key());
        Ok(writeln!(io::stdout(), "{path}\n  id      {id}\n  signer  {signer}")?)
    }
}
