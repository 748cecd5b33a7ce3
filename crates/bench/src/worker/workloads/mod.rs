//! The timed loops, each written once for every native provider.

mod buffer;
mod file;
mod key_setup;
mod memory;
mod packets;
mod streams;
mod transfer;

use sha2::{Digest, Sha256};

use super::Result;
use super::meter::Meter;
use super::providers::{Provider, Repeatable};
use crate::protocol::{Job, Line, Operation, Sample, Tags};

/// A prepared case. It keeps its keys between samples but not its data, so that hundreds can wait
/// in one process and each sample's peak memory is its own.
pub trait Case {
    /// Does the work once from the start, and hashes what it puts out.
    fn check(&mut self, output: &mut Sha256) -> Result<()>;

    fn run(&mut self, iterations: u64) -> Result<Sample>;
}

/// What every workload is told about its cipher.
#[derive(Clone)]
struct Subject {
    provider: &'static dyn Provider,
    operation: Operation,
    /// For an AEAD's decryption.
    tags: Option<Tags>,
}

/// Sets a case up, and returns it with the `ready` line.
pub fn prepare(provider: &'static dyn Provider, request: &Line) -> Result<(Box<dyn Case>, Line)> {
    let job = Job::from_line(request)?;
    let tags = tags(request)?;
    let subject = |operation| Subject { provider, operation, tags };
    let mut kernel = match job.operation() {
        Some(operation) => provider.engine(operation)?.kernel(),
        None => "no cipher".into(),
    };
    let mut case: Box<dyn Case> = match job {
        Job::Memory { operation, input, threads } => {
            Box::new(memory::Memory::new(subject(operation), input, threads)?)
        }
        Job::Together { operation, input, rivals } => {
            let together = memory::Together::new(subject(operation), input, &rivals)?;
            kernel += &together.describe();
            Box::new(together)
        }
        Job::KeySetup { operation, generate } => {
            Box::new(key_setup::KeySetup::new(subject(operation), generate)?)
        }
        Job::File { operation, input, folder, buffer, sync } => {
            Box::new(file::FileToFile::new(subject(operation), input, &folder, buffer, sync)?)
        }
        Job::Streams { operation, input, streams } => {
            kernel = provider.engine(&operation)?.kernel_for_many();
            Box::new(streams::Streams::new(subject(operation), input, streams)?)
        }
        Job::Packets { operation, input, interval, calls } => {
            Box::new(packets::Packets::new(subject(operation), input, interval, calls)?)
        }
        Job::Transfer(transfer) => {
            Box::new(transfer::Sender::new(provider, transfer, request.required("port")?)?)
        }
        Job::PublicKey { algorithm, step } => {
            let operation;
            (kernel, operation) = provider.public_key(algorithm, step)?;
            Box::new(PublicKey(operation))
        }
    };
    let mut output = Sha256::new();
    case.check(&mut output)?;
    Ok((
        case,
        Line::new("ready").with("kernel", kernel).with("sha256", hex::encode(output.finalize())),
    ))
}

/// Starts the receiving end of a transfer, and returns its port.
pub fn listen(provider: &'static dyn Provider, request: &Line) -> Result<u16> {
    match Job::from_line(request)? {
        Job::Transfer(transfer) => transfer::listen(provider, transfer),
        _ => Err(request.invalid("role").into()),
    }
}

fn tags(request: &Line) -> Result<Option<Tags>> {
    let tag = |text: &String| <[u8; 16] as hex::FromHex>::from_hex(text).ok();
    let texts = request.list::<String>("tags")?;
    if texts.is_empty() {
        return Ok(None);
    }
    let tags =
        texts.iter().map(tag).collect::<Option<Vec<_>>>().and_then(|tags| tags.try_into().ok());
    Ok(Some(tags.ok_or_else(|| request.invalid("tags"))?))
}

/// Times `iterations` calls, after an eighth as many untimed ones: other cases have had the caches
/// and the branch predictors since this one last ran.
fn repeat(iterations: u64, mut call: impl FnMut() -> Result<()>) -> Result<Sample> {
    let mut meter = Meter::with_cycles();
    (0..iterations / 8).try_for_each(|_| call())?;
    meter.time(|| (0..iterations).try_for_each(|_| call()))?;
    Ok(meter.finish())
}

struct PublicKey(Repeatable);

impl Case for PublicKey {
    /// The output is random. The provider has checked it against the inverse operation.
    fn check(&mut self, _: &mut Sha256) -> Result<()> {
        Ok(())
    }

    fn run(&mut self, iterations: u64) -> Result<Sample> {
        repeat(iterations, &mut self.0)
    }
}
