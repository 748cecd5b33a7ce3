//! Running a plan: check every case, then time them all in interleaved rounds.

mod budget;
#[cfg(test)]
mod fake;
mod live;
mod record;
mod schedule;
#[cfg(test)]
mod tests;

use std::fmt;
use std::time::Duration;

use cipherlab_ciphers::Backend;
use cipherlab_common::Progress;
use cipherlab_common::units::format_duration;
use cipherlab_results::{Plan, Provider, Results, Run};

use crate::cases::{self, Case};
use crate::client::Failure;
use crate::{Error, Setup, machine, protocol};
use live::Live;
use schedule::Schedule;

/// Whatever does the timing. Cases are numbered in the order in which they are prepared.
trait Executor {
    /// Seconds since the run began.
    fn now(&self) -> f64;

    /// Sets a case up and checks its output. The outer error ends the run, the inner only the case.
    fn prepare(&mut self, case: &Case) -> Result<Result<Entrant, Failure>, Error>;

    /// Says that the next cases are rivals, and should meet the same conditions.
    fn begin_heat(&mut self) {}

    /// Times a prepared case.
    fn time(&mut self, case: usize, iterations: u64, timeout: Duration) -> Result<Timing, Failure>;

    /// The seconds that each reference workload takes now.
    fn time_references(&mut self) -> Vec<(String, f64)>;

    /// The provider's name in the results, and its facts if it started.
    fn provider(&self, case: &Case) -> (String, Option<Provider>);
}

/// A case whose output matched the reference.
struct Entrant {
    kernel: String,
}

struct Timing {
    reply: protocol::Sample,
    joules: Option<f64>,
}

/// Runs a plan on this machine. `watch` sees the results so far after each round.
///
/// Cancelling is not an error: the results then hold what was measured, marked incomplete.
pub fn run(
    plan: &Plan,
    setup: &Setup,
    progress: &dyn Progress,
    watch: &mut dyn FnMut(&Results),
) -> Result<Results, Error> {
    let cases = cases::expand(plan, setup)?;
    let run = describe(plan, setup);
    let mut executor = Live::start(&cases, run.seed, progress)?;
    Schedule::new(run, &cases, &mut executor, progress).run(watch)
}

/// What a plan would take.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Forecast {
    /// Every combination, including those that a provider turns out to lack.
    pub cases: usize,
    /// Rough for large inputs and fixed rounds, since it guesses the ciphers' speeds.
    pub duration: Duration,
}

impl fmt::Display for Forecast {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} cases, about {}", self.cases, format_duration(self.duration))
    }
}

/// Checks a plan and estimates its time, without starting anything.
pub fn estimate(plan: &Plan, setup: &Setup) -> Result<Forecast, Error> {
    let cases = cases::expand(plan, setup)?;
    Ok(Forecast {
        cases: cases.len(),
        duration: Duration::from_secs_f64(budget::forecast(plan, &cases)),
    })
}

/// The plan's seed, or a new one that is small enough for every JSON reader to keep exact.
pub(crate) fn seed_of(plan: &Plan) -> u64 {
    plan.seed.unwrap_or_else(|| fastrand::u32(..).into())
}

fn describe(plan: &Plan, setup: &Setup) -> Run {
    let machine = machine::describe();
    Run {
        name: plan.label.as_deref().map_or(machine.hostname.as_str(), str::trim).to_owned(),
        machine,
        plan: plan.clone(),
        seed: seed_of(plan),
        started: format!("{:.0}", jiff::Timestamp::now()),
        cipherlab_version: env!("CARGO_PKG_VERSION").to_owned(),
        backend: Backend::best().name().to_owned(),
        watts: setup.watts,
        ..Run::default()
    }
}
