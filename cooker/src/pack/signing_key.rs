//! The private key that signs packs.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use ed25519_dalek::pkcs8::{DecodePrivateKey, EncodePrivateKey, KeypairBytes, spki::der::pem::LineEnding};
use hullpack_schema::PublicKey;
use hullpack_schema::format::header::{self, HEADER_LENGTH};

use crate::store::{configuration_folder, folder_of, private_file_in, publish};

/// An Ed25519 private key.
#[derive(Clone)]
pub struct SigningKey(ed25519_dalek::SigningKey);

/// Why there is no [`SigningKey`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SigningKeyError {
    /// The text is blank.
    #[error("the key is empty")]
    Empty,
    /// A public key was given where the private one belongs.
    #[error("this is a public key, and signing takes the private one")]
    Public,
    /// The key is protected by a passphrase.
    #[error("the key is encrypted; decrypt it with `openssl pkey`")]
    Encrypted,
    /// It is no Ed25519 private key at all.
    #[error("this is not an Ed25519 private key in PKCS#8 PEM (a `BEGIN PRIVATE KEY` block)")]
    Invalid,
    /// The key's file cannot be read or written, or the system gave no randomness.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The user has no configuration folder.
    #[error("there is no configuration folder to keep a development key in")]
    NoHome,
}

impl SigningKey {
    /// A new key, from the system's randomness.
    pub fn generate() -> Result<Self, SigningKeyError> {
        let mut seed = [0; 32];
        getrandom::fill(&mut seed).map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Self::from_seed(seed))
    }

    /// The key with this secret. A fixed seed suits tests, and packs that are embedded in the program that trusts them.
    pub fn from_seed(seed: [u8; 32]) -> Self {
        Self(ed25519_dalek::SigningKey::from_bytes(&seed))
    }

    /// Reads PKCS#8 PEM, as `hullpack keygen` and `openssl genpkey -algorithm ed25519` write it.
    ///
    /// Text around the block is skipped, and its lines may be indented, joined or separated by a literal `\n`, which
    /// is what stores of secrets do to them.
    pub fn from_pem(text: &str) -> Result<Self, SigningKeyError> {
        const BEGIN: &str = "-----BEGIN PRIVATE KEY-----";
        const END: &str = "-----END PRIVATE KEY-----";
        let Some((body, _)) = text.split_once(BEGIN).and_then(|(_, rest)| rest.split_once(END)) else {
            return Err(match text {
                _ if text.trim().is_empty() => SigningKeyError::Empty,
                _ if text.contains("BEGIN PUBLIC KEY") => SigningKeyError::Public,
                _ if text.contains("BEGIN ENCRYPTED") => SigningKeyError::Encrypted,
                _ => SigningKeyError::Invalid,
            });
        };
        let digits: String = body.replace("\\n", "").split_whitespace().collect();
        let der =
            base64::Engine::decode(&base64::prelude::BASE64_STANDARD, digits).or(Err(SigningKeyError::Invalid))?;
        ed25519_dalek::SigningKey::from_pkcs8_der(&der).map(Self).or(Err(SigningKeyError::Invalid))
    }

    /// Reads a PEM file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, SigningKeyError> {
        Self::from_pem(&String::from_utf8_lossy(&fs::read(path)?))
    }

    /// The key as PKCS#8 PEM, in the form that every version of OpenSSL reads.
    pub fn to_pem(&self) -> String {
        let secret_alone = KeypairBytes { secret_key: self.0.to_bytes(), public_key: None };
        secret_alone.to_pkcs8_pem(LineEnding::LF).expect("a key of fixed size always encodes").to_string()
    }

    /// The public half, which games trust.
    pub fn public_key(&self) -> PublicKey {
        PublicKey::from_bytes(self.0.verifying_key().as_bytes()).expect("a private key's public half is valid")
    }

    /// Writes the key to a file that only its owner can read, and its public half beside it with `.pub` appended.
    /// Gives the path of the latter. Neither file may exist.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<PathBuf, SigningKeyError> {
        let (path, public_path) = (path.as_ref(), path.as_ref().with_added_extension("pub"));
        fs::create_dir_all(folder_of(path))?;
        // It appears under its name whole or not at all.
        let mut private = private_file_in(folder_of(path))?;
        private.write_all(self.to_pem().as_bytes())?;
        private.as_file().sync_all()?;
        if public_path.symlink_metadata().is_ok() {
            return Err(io::Error::from(io::ErrorKind::AlreadyExists).into());
        }
        private.persist_noclobber(path).map_err(io::Error::from)?;
        fs::File::create_new(&public_path)?.write_all(self.public_key().to_pem().as_bytes())?;
        Ok(public_path)
    }

    /// This user's development key, which is made on first use, and its path.
    pub fn development() -> Result<(Self, PathBuf), SigningKeyError> {
        let path = configuration_folder().ok_or(SigningKeyError::NoHome)?.join("development.key");
        let public_path = path.with_added_extension("pub");
        if !path.exists() {
            // A public half that outlived its key would block the new one.
            let _ = fs::remove_file(&public_path);
            // Of several cookers that start at once, one wins, and all read its key.
            if let Err(error) = Self::generate()?.save(&path)
                && !path.exists()
            {
                return Err(error);
            }
        }
        let key = Self::read(&path)?;
        if !public_path.exists() {
            // Signing does not need it, so a folder that is read-only is no fault.
            let _ = publish(&public_path, &[key.public_key().to_pem().as_bytes()]);
        }
        Ok((key, path))
    }

    pub(crate) fn secret(&self) -> &ed25519_dalek::SigningKey {
        &self.0
    }

    /// The header that signs a manifest.
    pub(crate) fn sign(&self, manifest: &[u8]) -> [u8; HEADER_LENGTH] {
        header::write(manifest, &self.0)
    }
}

impl fmt::Debug for SigningKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "SigningKey(for {})", self.public_key())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_survives_what_stores_of_secrets_do_to_it() {
        let key = SigningKey::from_seed([3; 32]);
        for line_break in ["\n", "\r\n", " ", "\\n", "\n    "] {
            let stored = format!("\u{feff}{}", key.to_pem().replace('\n', line_break));
            assert_eq!(SigningKey::from_pem(&stored).unwrap().public_key(), key.public_key());
        }
        assert!(matches!(SigningKey::from_pem(&key.public_key().to_pem()), Err(SigningKeyError::Public)));
        assert!(matches!(SigningKey::from_pem(" \n"), Err(SigningKeyError::Empty)));
    }
}
