//! `file`: read, process and write, a buffer at a time, with the bare cipher and mode.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use sha2::Sha256;

use super::buffer::Aligned;
use super::{Case, Subject};
use crate::protocol::{Input, Sample};
use crate::worker::Result;
use crate::worker::meter::Meter;
use crate::worker::providers::Engine;

pub struct FileToFile {
    subject: Subject,
    engine: Box<dyn Engine>,
    input: Input,
    output: PathBuf,
    piece_len: usize,
    sync: bool,
}

impl FileToFile {
    pub fn new(
        subject: Subject,
        input: Input,
        folder: &Path,
        buffer: usize,
        sync: bool,
    ) -> Result<Self> {
        Ok(Self {
            engine: subject.provider.engine(&subject.operation)?,
            piece_len: (subject.operation.piece_len(buffer) as u64).min(input.bytes) as usize,
            output: folder.join(format!("output-{}", std::process::id())),
            subject,
            input,
            sync,
        })
    }

    fn buffer(&self) -> Aligned {
        let operation = &self.subject.operation;
        let mut buffer = Aligned::new(operation.filled_len(self.piece_len) + operation.tag_len());
        // Page faults belong outside the timing.
        buffer.fill(1);
        buffer
    }

    fn copy(&mut self, buffer: &mut [u8]) -> Result<()> {
        let Subject { operation, tags, .. } = &self.subject;
        let (mut source, mut sink) = (File::open(&self.input.path)?, File::create(&self.output)?);
        self.engine.start(&operation.iv)?;
        let mut left = self.input.bytes;
        while left > 0 {
            let len = left.min(self.piece_len as u64) as usize;
            left -= len as u64;
            source.read_exact(&mut buffer[..len])?;
            let filled_len = operation.filled_len(len);
            buffer[len..filled_len].fill(0);
            let piece = &mut buffer[..filled_len + if left == 0 { operation.tag_len() } else { 0 }];
            if let (0, Some([tag, _]), Some(slot)) = (left, tags, piece.last_chunk_mut()) {
                *slot = *tag;
            }
            match left {
                _ if operation.needs_whole_message() => {
                    self.engine.message(&operation.iv, piece)?
                }
                0 => self.engine.finish(piece)?,
                _ => self.engine.update(piece)?,
            }
            sink.write_all(if tags.is_some() { &piece[..filled_len] } else { piece })?;
        }
        if self.sync {
            sink.sync_all()?;
        }
        Ok(())
    }

    /// Removes the output whether or not `work` succeeds, since a full disk may be why it failed.
    fn then_remove(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let outcome = work(self);
        outcome.and(fs::remove_file(&self.output).map_err(Into::into))
    }
}

impl Case for FileToFile {
    fn check(&mut self, output: &mut Sha256) -> Result<()> {
        self.then_remove(|case| {
            case.copy(&mut case.buffer())?;
            io::copy(&mut File::open(&case.output)?, output)?;
            Ok(())
        })
    }

    fn run(&mut self, iterations: u64) -> Result<Sample> {
        let mut buffer = self.buffer();
        let mut meter = Meter::new();
        for _ in 0..iterations {
            self.then_remove(|case| meter.time(|| case.copy(&mut buffer)))?;
        }
        Ok(meter.finish())
    }
}
