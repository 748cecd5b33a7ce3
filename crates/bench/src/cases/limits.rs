//! The limits on a plan, which may come from a file or a web page.

use std::fmt::Display;
use std::ops::RangeInclusive;

use cipherlab_common::units::format_size;
use cipherlab_results::{Plan, Selection, Workload};

use super::Case;
use crate::{Error, Setup};

const MAX_CASES: usize = 20_000;
const MAX_LIST: usize = 256;
/// The most that one iteration may hold in memory, over all its threads or streams.
const MAX_MEMORY: u64 = 1 << 30;
const MAX_FILE: u64 = 64 << 30;

pub fn check_plan(plan: &Plan, setup: &Setup) -> Result<(), Error> {
    within("time", "the time in seconds", plan.seconds, 0.001..=86_400.0)?;
    within("rounds", "the number of rounds", plan.rounds, 1..=10_000)?;
    within(
        "label",
        "the label's length",
        plan.label.as_ref().map(|label| label.trim().chars().count()),
        1..=200,
    )?;
    within("watts", "the power in watts", setup.watts, 0.01..=10_000.0)?;
    within("input", "the number of inputs", [setup.inputs.len()], 0..=MAX_LIST)?;
    within("plan", "the number of selections", [plan.selections.len()], 0..=MAX_CASES)
}

pub fn check_selection(selection: &Selection) -> Result<(), Error> {
    let Selection {
        workload,
        ciphers,
        key_bits,
        modes,
        directions,
        sizes,
        contents,
        providers,
        backends,
        threads,
        settings,
    } = selection;
    let lengths = [
        ciphers.len(),
        key_bits.len(),
        modes.len(),
        directions.len(),
        sizes.len(),
        contents.len(),
        providers.len(),
        backends.len(),
        threads.len(),
    ];
    within("plan", "the length of each list", lengths, 0..=MAX_LIST)?;
    within("size", "a size in bytes", sizes.iter().copied(), 1..=MAX_FILE)?;
    within("threads", "the number of threads", threads.iter().copied(), 1..=1024)?;
    within("buffer", "the buffer's size in bytes", [settings.buffer_bytes], 1..=MAX_MEMORY)?;
    within("streams", "the number of streams", [settings.streams], 1..=65_536)?;
    within("interval", "the interval in seconds", [settings.interval_seconds], 0.0001..=1.0)?;
    within("files", "the number of files", [settings.files], 1..=256)?;
    if let Some(bits) = key_bits.iter().find(|bits| !bits.is_multiple_of(8)) {
        return Err(Error::plan(
            "key-bits",
            format!("a key of {bits} bits is not whole bytes; see `cipherlab list`"),
        ));
    }
    if *workload != Workload::Memory && threads.iter().any(|&count| count > 1) {
        return Err(Error::plan(
            "threads",
            format!("the {workload} workload has no thread count; use --workload memory"),
        ));
    }
    Ok(())
}

pub fn check_case(case: &Case, earlier_cases: usize) -> Result<(), Error> {
    if earlier_cases >= MAX_CASES {
        return Err(Error::plan(
            "plan",
            format!("the plan has more than {MAX_CASES} cases; choose fewer"),
        ));
    }
    let bytes = case.task.bytes.saturating_mul(case.calls_per_iteration());
    let (most, remedy) = match case.task.workload {
        Workload::File | Workload::Transfer => (MAX_FILE, "give a smaller --size"),
        _ => (MAX_MEMORY, "give a smaller --size, or use --workload file"),
    };
    if bytes > most {
        let (bytes, most) = (format_size(bytes), format_size(most));
        return Err(Error::plan(
            "size",
            format!("{bytes} at once is over the limit of {most}; {remedy}"),
        ));
    }
    Ok(())
}

fn within<T: PartialOrd + Display>(
    field: &'static str,
    what: &str,
    values: impl IntoIterator<Item = T>,
    range: RangeInclusive<T>,
) -> Result<(), Error> {
    match values.into_iter().find(|value| !range.contains(value)) {
        Some(value) => Err(Error::plan(
            field,
            format!("{what} must be from {} to {}, not {value}", range.start(), range.end()),
        )),
        None => Ok(()),
    }
}
