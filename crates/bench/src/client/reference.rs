//! What each case must output, according to our classic scalar backend.
//!
//! This shares no code with the workers' loops, so that a mistake in those cannot vouch for itself.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Read};

use cipherlab_ciphers::{AeadStream, Backend, Direction, Key, Stream};
use cipherlab_common::Progress;
use sha2::{Digest, Sha256};

use super::Failure;
use crate::protocol::{Input, Job, Line, Operation, Tags, Transfer};

/// Reference outputs, each computed once and shared by every provider, backend and thread count.
#[derive(Default)]
pub struct References(HashMap<Line, Expected>);

#[derive(Debug, Clone, Default)]
pub(super) struct Expected {
    /// The SHA-256 of the output. Public-key operations are random and have none.
    digest: Option<Vec<u8>>,
    tags: Option<Tags>,
}

impl References {
    pub(super) fn of(&mut self, job: &Job, progress: &dyn Progress) -> Result<Expected, Failure> {
        let name = job.to_line().without(&["backend", "threads", "rivals", "folder"]);
        if !self.0.contains_key(&name) {
            self.0.insert(name.clone(), compute(job, progress)?);
        }
        Ok(self.0[&name].clone())
    }
}

impl Expected {
    pub fn add_to(&self, line: Line) -> Line {
        line.with_list("tags", self.tags.iter().flatten().map(hex::encode))
    }

    pub fn check(&self, job: &Job, ready: &Line) -> Result<(), Failure> {
        if let Job::Transfer(transfer) = job {
            check_arrival(transfer)?;
        }
        match &self.digest {
            Some(digest) if *digest != ready.bytes("sha256")? => Err(Failure::Mismatch),
            _ => Ok(()),
        }
    }
}

/// Compares the files that the first transfer delivered with the input, and removes them.
fn check_arrival(transfer: &Transfer) -> Result<(), Failure> {
    let digest = |mut content: Box<dyn Read>| {
        let mut hash = Sha256::new();
        io::copy(&mut content, &mut hash).map(|_| hash.finalize())
    };
    let sent = digest(open(Some(&transfer.input), 0)?).map_err(unreadable)?;
    (0..transfer.files).try_for_each(|index| {
        let path = transfer.folder.join(format!("received-{index}"));
        let received = File::open(&path).and_then(|file| digest(Box::new(file)));
        std::fs::remove_file(path).ok();
        if received.is_ok_and(|received| received == sent) {
            Ok(())
        } else {
            Err(Failure::Mismatch)
        }
    })
}

fn compute(job: &Job, progress: &dyn Progress) -> Result<Expected, Failure> {
    let Some(operation) = job.operation() else { return Ok(Expected::default()) };
    let key =
        Key::with_backend(operation.cipher, operation.mode, &operation.key, Backend::Classic)?;
    let (input, messages) = match job {
        Job::Streams { input, streams, .. } => (Some(input), *streams),
        // A transfer's keys and IVs are its own, so its cipher is checked as in `key-setup`.
        Job::Transfer(_) => (None, 1),
        _ => (job.input(), 1),
    };
    let len = input.map_or(operation.block_len() as u64, |input| input.bytes);
    let piece_len = match job {
        Job::File { buffer, .. } => operation.piece_len(*buffer) as u64,
        _ if operation.needs_whole_message() => len,
        _ => operation.piece_len(Job::FILE_BUFFER) as u64,
    };
    let mut hash = Sha256::new();
    let mut tags = None;
    for index in 0..messages {
        let content = open(input, len)?;
        let pieces = Pieces { content, left: len, piece_len, operation, progress };
        tags = hash_message(&key, &operation.iv_of(index as u32), pieces, &mut hash)?;
    }
    Ok(Expected { digest: Some(hash.finalize().to_vec()), tags })
}

fn hash_message(
    key: &Key,
    iv: &[u8],
    pieces: Pieces,
    hash: &mut Sha256,
) -> Result<Option<Tags>, Failure> {
    let operation = pieces.operation;
    if operation.mode.is_aead() {
        return hash_aead(key, iv, pieces, hash);
    }
    if operation.needs_whole_message() {
        pieces.each(|piece| {
            key.apply(operation.direction, iv, piece)?;
            hash.update(piece);
            Ok(())
        })?;
        return Ok(None);
    }
    let mut stream = Stream::new(key, operation.direction, iv)?;
    pieces.each(|piece| {
        stream.update(piece)?.iter().for_each(|output| hash.update(output));
        Ok(())
    })?;
    hash.update(&*stream.finish()?);
    Ok(None)
}

/// Encrypting and decrypting give the same bytes and differ only in the tag, so this does both.
fn hash_aead(
    key: &Key,
    nonce: &[u8],
    pieces: Pieces,
    hash: &mut Sha256,
) -> Result<Option<Tags>, Failure> {
    let decrypting = pieces.operation.direction == Direction::Decrypt;
    let mut there = AeadStream::new(key, Direction::Encrypt, nonce, &[])?;
    let mut back = AeadStream::new(key, Direction::Encrypt, nonce, &[])?;
    pieces.each(|piece| {
        there.update(piece)?;
        hash.update(&*piece);
        if decrypting {
            back.update(piece)?;
        }
        Ok(())
    })?;
    if decrypting {
        return Ok(Some([back.tag(), there.tag()]));
    }
    hash.update(there.tag());
    Ok(None)
}

/// A message, read in pieces and filled to suit the mode.
struct Pieces<'a> {
    content: Box<dyn Read>,
    left: u64,
    piece_len: u64,
    operation: &'a Operation,
    progress: &'a dyn Progress,
}

impl Pieces<'_> {
    fn each(
        mut self,
        mut visit: impl FnMut(&mut [u8]) -> Result<(), cipherlab_ciphers::Error>,
    ) -> Result<(), Failure> {
        while self.left > 0 {
            if self.progress.is_cancelled() {
                return Err(Failure::Cancelled);
            }
            let len = self.left.min(self.piece_len) as usize;
            let mut piece = vec![0; self.operation.filled_len(len)];
            self.content.read_exact(&mut piece[..len]).map_err(unreadable)?;
            visit(&mut piece)?;
            self.left -= len as u64;
        }
        Ok(())
    }
}

/// The input, or `zeros` zero bytes where a job has none.
fn open(input: Option<&Input>, zeros: u64) -> Result<Box<dyn Read>, Failure> {
    Ok(match input {
        Some(input) => Box::new(File::open(&input.path).map_err(unreadable)?.take(input.bytes)),
        None => Box::new(io::repeat(0).take(zeros)),
    })
}

fn unreadable(cause: io::Error) -> Failure {
    Failure::Failed(format!("cannot read the input: {cause}"))
}

impl From<cipherlab_ciphers::Error> for Failure {
    fn from(cause: cipherlab_ciphers::Error) -> Self {
        Self::Unsupported(cause.to_string())
    }
}
