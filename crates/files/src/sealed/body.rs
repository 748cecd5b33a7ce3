//! The body of a sealed stream, sealed and opened a batch of chunks at a time.
//!
//! A batch lies in one buffer, a chunk to each record-sized slot. Records therefore sit back to
//! back, and plaintext moves by scattered reads and gathered writes, so that no byte is copied
//! except by the system.

use std::io::{self, IoSlice, IoSliceMut, Read, Write};
use std::time::Duration;

use super::chunk::{Chunk, ChunkCipher};
use crate::error::{Error, Result};
use crate::pipeline::{self, Flow};
use crate::stream::{Sink, Source};

/// Small enough to stay in the second-level cache from the read to the write.
const BATCH_BYTES: usize = 512 << 10;
/// The widest multi-stream kernels take 512 chunks at once.
const SERIAL_BATCH_BYTES: usize = 2 << 20;
/// A small input should not pay for a large buffer, or for threads.
const FIRST_BATCH_BYTES: usize = 64 << 10;
/// The most buffers that systems take in one scattered read or gathered write.
const MAX_BATCH_CHUNKS: usize = 1024;

#[derive(Default)]
struct Batch {
    buffer: Vec<u8>,
    first_index: u64,
    ends_stream: bool,
    /// Bytes of plaintext or of records, whichever the slots hold at the moment.
    len: usize,
    /// Why the stream cannot go on after these `len` bytes.
    failure: Option<Error>,
}

impl Batch {
    /// The slots in use, each holding `unit` bytes except the last. An empty stream has one chunk.
    fn chunks(&mut self, slot_len: usize, unit: usize) -> Vec<Chunk<'_>> {
        let count = self.len.div_ceil(unit).max(1);
        let slots = self.buffer.chunks_exact_mut(slot_len).take(count).enumerate();
        let chunk = |(position, slot)| Chunk {
            index: self.first_index + position as u64,
            is_last: self.ends_stream && position + 1 == count,
            len: unit.min(self.len - position * unit),
            slot,
        };
        slots.map(chunk).collect()
    }
}

impl ChunkCipher {
    /// Seals all of `source` into `sink`, on up to `threads` threads. Returns the time that they
    /// spent in the cipher, added up.
    pub fn seal_stream(
        &self,
        source: &mut Source,
        sink: &mut Sink,
        threads: usize,
    ) -> Result<Duration> {
        pipeline::run(
            threads,
            self.batch_reader(source, |source, buffer| self.read_plaintext(source, buffer)),
            |batch| self.seal_batch(batch),
            |batch| self.write_records(batch, sink),
        )
    }

    /// The inverse of [`Self::seal_stream`]. After a failure, `sink` has received the
    /// chunks before the damage and nothing else.
    pub fn open_stream(
        &self,
        source: &mut Source,
        sink: &mut Sink,
        threads: usize,
    ) -> Result<Duration> {
        pipeline::run(
            threads,
            self.batch_reader(source, |source, buffer| source.fill(buffer)),
            |batch| self.open_batch(batch),
            |batch| self.write_plaintext(batch, sink),
        )
    }

    fn slot_len(&self) -> usize {
        self.record_len(self.chunk_size())
    }

    /// Makes `batch` ready for the chunks from `first_index` on, and returns how many it takes.
    fn prepare(&self, batch: &mut Batch, first_index: u64) -> usize {
        let bytes = match first_index {
            0 => FIRST_BATCH_BYTES,
            _ if self.is_serial() => SERIAL_BATCH_BYTES,
            _ => BATCH_BYTES,
        };
        let count = (bytes / self.chunk_size()).clamp(1, MAX_BATCH_CHUNKS);
        batch.buffer.resize(count * self.slot_len(), 0);
        (batch.first_index, batch.len) = (first_index, 0);
        count
    }

    fn batch_reader(
        &self,
        source: &mut Source,
        fill: impl Fn(&mut Source, &mut [u8]) -> Result<usize> + Send,
    ) -> impl FnMut(&mut Batch) -> Result<Flow> + Send {
        let mut next_index = 0;
        move |batch| {
            next_index += self.prepare(batch, next_index) as u64;
            batch.len = fill(source, &mut batch.buffer)?;
            batch.ends_stream = source.peek(1)?.is_empty();
            Ok(if batch.ends_stream { Flow::End } else { Flow::More })
        }
    }

    fn read_plaintext(&self, source: &mut Source, buffer: &mut [u8]) -> Result<usize> {
        let slots = buffer.chunks_exact_mut(self.slot_len());
        let mut spaces: Vec<_> =
            slots.map(|slot| IoSliceMut::new(&mut slot[..self.chunk_size()])).collect();
        let (mut unfilled, mut len) = (&mut spaces[..], 0);
        while let count @ 1.. = source.read_vectored(unfilled)? {
            IoSliceMut::advance_slices(&mut unfilled, count);
            len += count;
        }
        Ok(len)
    }

    fn seal_batch(&self, batch: &mut Batch) {
        let outcome = self.seal(&mut batch.chunks(self.slot_len(), self.chunk_size()));
        batch.len = if outcome.is_ok() { self.sealed_len(batch.len as u64) as usize } else { 0 };
        batch.failure = outcome.err();
    }

    fn open_batch(&self, batch: &mut Batch) {
        let mut authentic = 0;
        let mut chunks = batch.chunks(self.slot_len(), self.slot_len());
        let outcome = self.open_all(&mut chunks, |len| authentic += len);
        (batch.len, batch.failure) = (authentic, outcome.err());
    }

    fn write_records(&self, batch: &mut Batch, sink: &mut impl Write) -> Result<()> {
        sink.write_all(&batch.buffer[..batch.len])?;
        batch.failure.take().map_or(Ok(()), Err)
    }

    fn write_plaintext(&self, batch: &mut Batch, sink: &mut Sink) -> Result<()> {
        let chunks = batch.chunks(self.slot_len(), self.chunk_size());
        let mut pieces: Vec<_> =
            chunks.iter().map(|chunk| IoSlice::new(&chunk.slot[..chunk.len])).collect();
        sink.write_all_pieces(&mut pieces)?;
        batch.failure.take().map_or(Ok(()), Err)
    }
}

/// Seals what is written to it, on the caller's thread. Without [`Writer::finish`] the stream has
/// no last chunk, and so will never open.
pub struct Writer<W> {
    cipher: ChunkCipher,
    output: W,
    batch: Batch,
    /// How many chunks the batch takes; zero after a failure, which must not be followed by more.
    capacity: usize,
}

impl<W: Write> Writer<W> {
    pub(super) fn new(cipher: ChunkCipher, output: W) -> Self {
        let mut batch = Batch::default();
        let capacity = cipher.prepare(&mut batch, 0);
        Self { cipher, output, batch, capacity }
    }

    pub fn finish(mut self) -> Result<W> {
        self.batch.ends_stream = true;
        self.emit()?;
        Ok(self.output)
    }

    fn emit(&mut self) -> Result<()> {
        let count = std::mem::take(&mut self.capacity);
        if count == 0 {
            return Err(Error::Io(io::Error::other("an earlier write of the sealed data failed")));
        }
        self.cipher.seal_batch(&mut self.batch);
        self.cipher.write_records(&mut self.batch, &mut self.output)?;
        if !self.batch.ends_stream {
            let next_index = self.batch.first_index + count as u64;
            self.capacity = self.cipher.prepare(&mut self.batch, next_index);
        }
        Ok(())
    }
}

impl<W: Write> Write for Writer<W> {
    fn write(&mut self, mut bytes: &[u8]) -> io::Result<usize> {
        if bytes.is_empty() {
            return Ok(0);
        }
        let (chunk_size, slot_len) = (self.cipher.chunk_size(), self.cipher.slot_len());
        // A full batch waits for the next byte, which proves that its last chunk is not the last.
        if self.batch.len >= self.capacity * chunk_size {
            self.emit()?;
        }
        let (position, used) = (self.batch.len / chunk_size, self.batch.len % chunk_size);
        let count = bytes.read(&mut self.batch.buffer[position * slot_len..][used..chunk_size])?;
        self.batch.len += count;
        Ok(count)
    }

    /// Flushes the records so far. The chunks in hand stay, because only the last may be short.
    fn flush(&mut self) -> io::Result<()> {
        self.output.flush()
    }
}
