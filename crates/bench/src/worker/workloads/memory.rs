//! `memory` and `together`: a buffer processed in place, on one thread or several.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread::{self, ScopedJoinHandle};
use std::time::Instant;

use cipherlab_ciphers::{Cipher, Direction, Mode};
use sha2::Sha256;

use super::buffer::{Buffer, check_size};
use super::{Case, Subject, repeat};
use crate::protocol::{Input, Operation, Sample, Usage};
use crate::worker::meter::Meter;
use crate::worker::providers::Engine;
use crate::worker::{Error, Result};

/// One thread's engine.
struct Lane {
    subject: Subject,
    engine: Box<dyn Engine>,
}

/// A lane with its data loaded.
struct Loop<'a> {
    engine: &'a mut dyn Engine,
    buffer: Buffer,
    /// The IV of each call, where the mode cannot simply carry on from the call before.
    iv: Option<&'a [u8]>,
}

impl Lane {
    fn new(subject: Subject) -> Result<Self> {
        Ok(Self { engine: subject.provider.engine(&subject.operation)?, subject })
    }

    fn load(&mut self, input: &Input) -> Result<Loop<'_>> {
        let operation = &self.subject.operation;
        let restarts = operation.mode.is_aead() || operation.needs_whole_message();
        if !restarts {
            self.engine.start(&operation.iv)?;
        }
        let buffer = Buffer::load(&self.subject, Some(input))?;
        Ok(Loop { engine: &mut *self.engine, buffer, iv: restarts.then_some(&operation.iv) })
    }

    fn check(&mut self, input: &Input, output: &mut Sha256) -> Result<()> {
        let mut work = self.load(input)?;
        work.call()?;
        work.buffer.hash_into(output);
        Ok(())
    }
}

impl Loop<'_> {
    fn call(&mut self) -> Result<()> {
        match self.iv {
            Some(iv) => self.buffer.process(self.engine, iv),
            None => self.engine.update(&mut self.buffer.bytes),
        }
    }

    /// Returns the moment at which the last call ended.
    fn calls(&mut self, count: u64) -> Result<Instant> {
        (0..count).try_for_each(|_| self.call()).map(|()| Instant::now())
    }
}

pub struct Memory {
    lanes: Vec<Lane>,
    input: Input,
}

impl Memory {
    pub fn new(subject: Subject, input: Input, threads: usize) -> Result<Self> {
        check_size(&input, threads)?;
        let lanes = (0..threads).map(|_| Lane::new(subject.clone())).collect::<Result<_>>()?;
        Ok(Self { lanes, input })
    }
}

impl Case for Memory {
    fn check(&mut self, output: &mut Sha256) -> Result<()> {
        self.lanes[0].check(&self.input, output)
    }

    fn run(&mut self, iterations: u64) -> Result<Sample> {
        let mut loops = load_all(&mut self.lanes, &self.input)?;
        match &mut loops[..] {
            [only] => repeat(iterations, || only.call()),
            all => race(all, iterations),
        }
    }
}

fn load_all<'a>(lanes: &'a mut [Lane], input: &Input) -> Result<Vec<Loop<'a>>> {
    lanes.iter_mut().map(|lane| lane.load(input)).collect()
}

/// Times several threads from a common start to the last one's finish. Starting and joining them
/// is left out, and they wait awake, because a sleeping core takes long to wake.
fn race(loops: &mut [Loop], iterations: u64) -> Result<Sample> {
    let (own, others) = loops.split_first_mut().expect("there is at least one thread");
    let (arrived, go) = (&AtomicUsize::new(0), &AtomicBool::new(false));
    let mut meter = Meter::with_cycles();
    let wall = thread::scope(|scope| {
        let racers: Vec<_> = (others.iter_mut())
            .map(|work| {
                scope.spawn(move || {
                    let warmed = work.calls(iterations / 8);
                    arrived.fetch_add(1, SeqCst);
                    wait_until(|| go.load(SeqCst));
                    warmed.and_then(|_| work.calls(iterations))
                })
            })
            .collect();
        let warmed = own.calls(iterations / 8);
        wait_until(|| arrived.load(SeqCst) == racers.len());
        meter.time(|| {
            let start = Instant::now();
            go.store(true, SeqCst);
            let own_end = warmed.and_then(|_| own.calls(iterations))?;
            Ok(join_all(racers)?.into_iter().fold(own_end, Instant::max) - start)
        })
    })?;
    Ok(Sample { wall, ..meter.finish() })
}

fn wait_until(is_ready: impl Fn() -> bool) {
    while !is_ready() {
        thread::yield_now();
    }
}

pub fn join_all<T>(threads: Vec<ScopedJoinHandle<Result<T>>>) -> Result<Vec<T>> {
    let join = |thread: ScopedJoinHandle<_>| {
        thread.join().unwrap_or_else(|_| Err(Error::Failed("a thread panicked".into())))
    };
    threads.into_iter().map(join).collect()
}

/// One cipher timed while others compete with it for cores, caches and execution units.
pub struct Together {
    own: Lane,
    rivals: Vec<Lane>,
    input: Input,
}

impl Together {
    /// Rivals that the provider lacks stay out.
    pub fn new(subject: Subject, input: Input, rivals: &[(Cipher, Mode)]) -> Result<Self> {
        check_size(&input, rivals.len() + 1)?;
        let rival = |&(cipher, mode): &(Cipher, Mode)| {
            let operation = Operation::new(cipher, mode, Direction::Encrypt, 0);
            let operation = operation.on(subject.operation.backend);
            Lane::new(Subject { provider: subject.provider, operation, tags: None }).ok()
        };
        Ok(Self {
            rivals: rivals.iter().filter_map(rival).collect(),
            own: Lane::new(subject)?,
            input,
        })
    }

    pub fn describe(&self) -> String {
        match self.rivals.len() {
            0 => String::new(),
            1 => ", beside 1 other".into(),
            count => format!(", beside {count} others"),
        }
    }
}

impl Case for Together {
    fn check(&mut self, output: &mut Sha256) -> Result<()> {
        self.own.check(&self.input, output)
    }

    fn run(&mut self, iterations: u64) -> Result<Sample> {
        let mut own = self.own.load(&self.input)?;
        let mut rivals = load_all(&mut self.rivals, &self.input)?;
        let (arrived, stop) = (&AtomicUsize::new(0), &AtomicBool::new(false));
        thread::scope(|scope| {
            let rivals: Vec<_> = (rivals.iter_mut())
                .map(|rival| {
                    scope.spawn(move || {
                        arrived.fetch_add(1, SeqCst);
                        while !stop.load(SeqCst) {
                            rival.call()?;
                        }
                        Ok(())
                    })
                })
                .collect();
            wait_until(|| arrived.load(SeqCst) == rivals.len());
            let sample = repeat(iterations, || own.call());
            stop.store(true, SeqCst);
            let (mut sample, was_alone) = (sample?, join_all(rivals)?.is_empty());
            if !was_alone {
                // The process's CPU time is mostly the rivals'.
                sample.usage = Usage { user: None, system: None, ..sample.usage };
            }
            Ok(sample)
        })
    }
}
