//! A case as the job that a worker is sent, and the worker's answer as a sample.

use std::time::Duration;

use cipherlab_ciphers::Direction;
use cipherlab_common::text::printable_path;
use cipherlab_results::{self as results, Sample, Workload};

use super::{Case, Data, Subject};
use crate::Error;
use crate::data::Inputs;
use crate::protocol::{self, Input, Job, Operation, Transfer};

impl Case {
    /// Generates the case's data if no earlier case has.
    pub fn job(&self, inputs: &mut Inputs, seed: u64) -> Result<Job, Error> {
        let (cipher, mode) = match self.subject {
            Subject::Cipher(cipher, mode) => (cipher, mode),
            Subject::Plaintext => return self.transfer(None, inputs),
            Subject::PublicKey(algorithm) => {
                let step =
                    algorithm.steps.iter().find(|step| step.name() == self.task.direction.name());
                return Ok(Job::PublicKey {
                    algorithm,
                    step: *step.expect("the task was made from this step"),
                });
            }
        };
        let direction = match self.task.direction {
            results::Operation::Decrypt => Direction::Decrypt,
            _ => Direction::Encrypt,
        };
        self.cipher_job(Operation::new(cipher, mode, direction, seed).on(self.backend), inputs)
    }

    fn cipher_job(&self, operation: Operation, inputs: &mut Inputs) -> Result<Job, Error> {
        let copies = self.calls_per_iteration() as usize;
        Ok(match self.task.workload {
            Workload::KeySetup => Job::KeySetup {
                operation,
                generate: self.task.direction == results::Operation::Keygen,
            },
            Workload::File => Job::File {
                operation,
                input: self.input(inputs)?,
                folder: inputs.folder(),
                buffer: self.settings.buffer_bytes as usize,
                sync: self.settings.sync,
            },
            Workload::Streams => {
                Job::Streams { operation, input: self.input(inputs)?, streams: copies }
            }
            Workload::Packets => {
                let interval = Duration::from_secs_f64(self.settings.interval_seconds);
                Job::Packets { operation, input: self.input(inputs)?, interval, calls: copies }
            }
            Workload::Together => {
                let rivals = self.rivals.iter().filter_map(|rival| match *rival {
                    Subject::Cipher(cipher, mode) => Some((cipher, mode)),
                    _ => None,
                });
                Job::Together { operation, input: self.input(inputs)?, rivals: rivals.collect() }
            }
            Workload::Transfer => self.transfer(Some(operation), inputs)?,
            Workload::Memory | Workload::PublicKey => {
                Job::Memory { operation, input: self.input(inputs)?, threads: copies }
            }
        })
    }

    fn transfer(&self, operation: Option<Operation>, inputs: &mut Inputs) -> Result<Job, Error> {
        let scheme = self.settings.scheme;
        let (input, files) = (self.input(inputs)?, self.settings.files as usize);
        Ok(Job::Transfer(Transfer { operation, scheme, input, files, folder: inputs.folder() }))
    }

    fn input(&self, inputs: &mut Inputs) -> Result<Input, Error> {
        let bytes = self.task.bytes;
        match &self.data {
            Data::File(path) => inputs
                .user_file(path, Some(bytes))
                .map_err(|cause| Error::Input { path: printable_path(path), cause }),
            Data::Generated(content) => inputs.generated(*content, bytes).map_err(Error::Scratch),
        }
    }

    /// The messages, files or operations in one iteration of the job.
    pub fn calls_per_iteration(&self) -> u64 {
        u64::from(match self.task.workload {
            Workload::Streams | Workload::Packets => self.settings.streams,
            Workload::Transfer => self.settings.files,
            _ => self.task.threads,
        })
    }

    /// The seconds that an iteration takes however fast the cipher is.
    pub fn pace(&self) -> f64 {
        if self.task.workload == Workload::Packets { self.settings.interval_seconds } else { 0.0 }
    }

    pub fn needs_one_core(&self) -> bool {
        self.task.threads == 1 && self.rivals.is_empty() && self.task.workload != Workload::Transfer
    }

    /// Threads take turns of milliseconds on a core, and a sample must span them.
    pub fn shortest_sample(&self) -> f64 {
        match self.task.threads {
            _ if !self.rivals.is_empty() => 0.03,
            1 => 0.0,
            _ => 0.004,
        }
    }

    pub fn sample(&self, round: u32, iterations: u64, reply: &protocol::Sample) -> Sample {
        // A paced stream waits most of the time, and only its frames are the cipher's doing.
        let is_paced = self.pace() > 0.0 && !reply.latencies.is_empty();
        let latencies: f64 = reply.latencies.iter().map(Duration::as_secs_f64).sum();
        let busy = if is_paced { latencies } else { reply.wall.as_secs_f64() };
        // The rivals' threads are in the process's totals, and so is the waiting.
        let is_alone = self.rivals.is_empty() && !is_paced;
        let own = |time: Option<Duration>| time.filter(|_| is_alone).map(|time| time.as_secs_f64());
        Sample {
            round,
            calls: iterations * self.calls_per_iteration(),
            seconds: busy.max(1e-9),
            user_seconds: own(reply.usage.user),
            system_seconds: own(reply.usage.system),
            cycles: reply.cycles.filter(|_| is_alone),
            joules: None,
            latency_seconds: (latencies > 0.0).then(|| latencies / reply.latencies.len() as f64),
            receiver_cpu_seconds: reply
                .receiver
                .and_then(|usage| Some(usage.user?.as_secs_f64() + usage.system?.as_secs_f64())),
        }
    }
}
