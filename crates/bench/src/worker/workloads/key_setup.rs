//! `key-setup`: a key schedule and the first block, so that a lazy schedule is paid for too.

use sha2::Sha256;

use super::buffer::Buffer;
use super::{Case, Subject, repeat};
use crate::protocol::Sample;
use crate::worker::providers::Engine;
use crate::worker::{Error, Result};

pub struct KeySetup {
    subject: Subject,
    engine: Box<dyn Engine>,
    generate: bool,
}

impl KeySetup {
    pub fn new(subject: Subject, generate: bool) -> Result<Self> {
        if generate && subject.tags.is_some() {
            return Err(Error::Unsupported("a new key has no message to authenticate".into()));
        }
        Ok(Self { engine: subject.provider.engine(&subject.operation)?, subject, generate })
    }
}

impl Case for KeySetup {
    fn check(&mut self, output: &mut Sha256) -> Result<()> {
        let operation = &self.subject.operation;
        // Another key goes first, or an engine that ignored new keys would pass.
        let other_key: Vec<u8> = operation.key.iter().map(|byte| !byte).collect();
        self.engine.set_key(&other_key)?;
        self.engine.start(&operation.iv)?;
        let mut block = Buffer::load(&self.subject, None)?;
        self.engine.set_key(&operation.key)?;
        block.process(&mut *self.engine, &operation.iv)?;
        block.hash_into(output);
        Ok(())
    }

    fn run(&mut self, iterations: u64) -> Result<Sample> {
        let Subject { provider, operation, .. } = &self.subject;
        let mut block = Buffer::load(&self.subject, None)?;
        let mut key = operation.key.clone();
        repeat(iterations, || {
            if self.generate {
                provider.generate_key(&mut key)?;
            }
            self.engine.set_key(&key)?;
            block.process(&mut *self.engine, &operation.iv)
        })
    }
}
