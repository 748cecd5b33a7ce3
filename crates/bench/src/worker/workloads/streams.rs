//! `streams`: many independent messages under one key, each with its own IV.

use cipherlab_ciphers::Message;
use sha2::Sha256;

use super::buffer::{Buffer, check_size};
use super::{Case, Subject, repeat};
use crate::protocol::{Input, Sample};
use crate::worker::providers::Engine;
use crate::worker::{Error, Result};

pub struct Streams {
    subject: Subject,
    engine: Box<dyn Engine>,
    input: Input,
    ivs: Vec<Vec<u8>>,
}

impl Streams {
    pub fn new(subject: Subject, input: Input, streams: usize) -> Result<Self> {
        check_size(&input, streams)?;
        if subject.tags.is_some() {
            return Err(Error::Unsupported("streams does not decrypt AEAD messages".into()));
        }
        let ivs = (0..streams).map(|index| subject.operation.iv_of(index as u32)).collect();
        Ok(Self { engine: subject.provider.engine(&subject.operation)?, subject, input, ivs })
    }

    fn load(&self) -> Result<Vec<Buffer>> {
        self.ivs.iter().map(|_| Buffer::load(&self.subject, Some(&self.input))).collect()
    }
}

fn messages<'a>(ivs: &'a [Vec<u8>], buffers: &'a mut [Buffer]) -> Vec<Message<'a>> {
    ivs.iter().zip(buffers).map(|(iv, buffer)| Message { iv, data: &mut buffer.bytes }).collect()
}

impl Case for Streams {
    fn check(&mut self, output: &mut Sha256) -> Result<()> {
        let mut buffers = self.load()?;
        self.engine.messages(&mut messages(&self.ivs, &mut buffers))?;
        buffers.iter().for_each(|buffer| buffer.hash_into(output));
        Ok(())
    }

    fn run(&mut self, iterations: u64) -> Result<Sample> {
        let mut buffers = self.load()?;
        let mut messages = messages(&self.ivs, &mut buffers);
        repeat(iterations, || self.engine.messages(&mut messages))
    }
}
