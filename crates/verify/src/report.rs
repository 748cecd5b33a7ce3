//! Runs records on every backend and counts what passed, failed and was skipped.

use std::collections::BTreeMap;
use std::{panic, thread};

use cipherlab_ciphers::Backend;
use cipherlab_common::Progress;
use serde::{Serialize, Serializer};

use crate::Error;
use crate::vector::{Mismatch, Record, Unusable};

/// A broken kernel fails thousands of vectors, and the first few tell the story.
const MAX_FAILURES_KEPT: usize = 20;

/// The outcome of a verification.
#[derive(Debug, Serialize)]
pub struct Report {
    pub backends: Vec<Tally>,
    /// How many records were skipped for each reason. They are the same on every backend.
    pub skipped: BTreeMap<String, u64>,
    /// The first records that failed; the tallies count all.
    pub failures: Vec<Failure>,
}

/// One backend's count of records.
#[derive(Debug, Serialize)]
pub struct Tally {
    #[serde(serialize_with = "by_name")]
    pub backend: Backend,
    pub passed: u64,
    pub failed: u64,
    pub skipped: u64,
}

/// A record that is damaged, or that some backends answer wrongly in the same way.
#[derive(Debug, Serialize)]
pub struct Failure {
    pub source: String,
    pub line: usize,
    pub problem: String,
    pub backends: Vec<&'static str>,
}

enum Outcome {
    Passed,
    Skipped,
    Failed(String),
}

impl Report {
    /// An empty report. The processor must have these backends, or every record fails.
    pub fn new(backends: &[Backend]) -> Self {
        let tally = |&backend| Tally { backend, passed: 0, failed: 0, skipped: 0 };
        Self {
            backends: backends.iter().map(tally).collect(),
            skipped: BTreeMap::new(),
            failures: Vec::new(),
        }
    }

    /// Whether something ran and nothing failed.
    pub fn passed(&self) -> bool {
        self.ran_anything() && self.failures.is_empty()
    }

    pub fn ran_anything(&self) -> bool {
        self.backends.iter().any(|tally| tally.passed + tally.failed > 0)
    }

    /// Checks `records`, with a thread for each backend, and adds the outcomes.
    pub fn check(
        &mut self,
        source: &str,
        records: &[Record],
        progress: &dyn Progress,
    ) -> Result<(), Error> {
        let by_backend: Result<Vec<_>, Error> = thread::scope(|scope| {
            let start =
                |&Tally { backend, .. }| scope.spawn(move || outcomes(records, backend, progress));
            let threads: Vec<_> = self.backends.iter().map(start).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause)))
                .collect()
        });
        let by_backend = by_backend?;
        for (index, record) in records.iter().enumerate() {
            if let Err(Unusable::Unsupported(reason)) = &record.vector {
                *self.skipped.entry(reason.clone()).or_default() += 1;
            }
            for (tally, outcomes) in self.backends.iter_mut().zip(&by_backend) {
                match &outcomes[index] {
                    Outcome::Passed => tally.passed += 1,
                    Outcome::Skipped => tally.skipped += 1,
                    Outcome::Failed(problem) => {
                        tally.failed += 1;
                        keep_failure(
                            &mut self.failures,
                            (source, record.line, problem),
                            tally.backend,
                        );
                    }
                }
            }
        }
        Ok(())
    }
}

fn outcomes(
    records: &[Record],
    backend: Backend,
    progress: &dyn Progress,
) -> Result<Vec<Outcome>, Error> {
    let outcome = |record: &Record| match &record.vector {
        _ if progress.is_cancelled() => Err(Error::Cancelled),
        Err(Unusable::Unsupported(_)) => Ok(Outcome::Skipped),
        Err(Unusable::Malformed(problem)) => Ok(Outcome::Failed(problem.clone())),
        Ok(vector) => Ok(match vector.check(backend) {
            Ok(()) => Outcome::Passed,
            Err(Mismatch(problem)) => {
                Outcome::Failed(format!("{} {}: {problem}", vector.cipher, vector.mode))
            }
        }),
    };
    records.iter().map(outcome).collect()
}

fn keep_failure(
    failures: &mut Vec<Failure>,
    (source, line, problem): (&str, usize, &str),
    backend: Backend,
) {
    let has_room = failures.len() < MAX_FAILURES_KEPT;
    match failures
        .iter_mut()
        .find(|kept| kept.line == line && kept.source == source && kept.problem == problem)
    {
        Some(same) => same.backends.push(backend.name()),
        None if has_room => failures.push(Failure {
            source: source.to_owned(),
            line,
            problem: problem.to_owned(),
            backends: vec![backend.name()],
        }),
        None => {}
    }
}

fn by_name<S: Serializer>(backend: &Backend, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(backend.name())
}
