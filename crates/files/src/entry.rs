//! The one way in for encrypting and for decrypting, which every front end shares.

use crate::error::{Error, Result};
use crate::sealed::{self, Choice, Header, Opener, Sealer, Suite, Tuning};
use crate::secret::Secret;
use crate::stream::{Sink, Source};

/// Encrypts any number of inputs with one secret.
pub struct Encryptor(Sealer);

impl Encryptor {
    /// Finds the mistakes that show without the secret, so that they can come before its prompt.
    pub fn check(choice: Choice, tuning: Tuning) -> Result<()> {
        Suite::choose(choice).and(tuning.check())
    }

    pub fn new(choice: Choice, tuning: Tuning, secret: &Secret) -> Result<Self> {
        Sealer::with_tuning(secret, Suite::choose(choice.for_secret(secret)?)?, tuning).map(Self)
    }

    /// What the user should hear once, whatever the inputs.
    pub fn warnings(&self) -> Vec<String> {
        self.0.warnings()
    }

    pub fn encrypt(&self, source: &mut Source, sink: &mut Sink) -> Result<()> {
        self.0.seal(source, sink)
    }
}

/// Decrypts any number of inputs with one secret.
pub struct Decryptor {
    opener: Opener,
}

impl Decryptor {
    /// For `argon2_limit`, see [`sealed::DEFAULT_ARGON2_LIMIT`].
    pub fn new(secret: &Secret, argon2_limit: u64) -> Result<Self> {
        Ok(Self { opener: Opener::new(secret, argon2_limit) })
    }

    /// Returns remarks for the user about this input.
    pub fn decrypt(&mut self, source: &mut Source, sink: &mut Sink) -> Result<Vec<String>> {
        if !sealed::is_nearly_sealed(source.peek(Header::LEN)?) {
            return Err(Error::BadHeader("its signature is wrong"));
        }
        self.opener.open(source, sink).map(|_| Vec::new())
    }
}
