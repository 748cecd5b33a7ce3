//! `cipherlab compare`: what changed between saved runs, or how machines differ.

use std::path::PathBuf;

use anyhow::bail;
use cipherlab_results::{Change, Comparison, Results};
use serde_json::{Value, json};

use crate::exit::wrong_call;
use crate::filter_args::FilterArgs;
use crate::summary::{self, Page};
use crate::terminal::{self, Format};

const EXAMPLES: &str = "\
Examples:
  cipherlab compare before.json after.json
  cipherlab compare before.json after.json --provider cipherlab --fail-slower 10%
  cipherlab compare laptop.json server.json windows.json --mode gcm";

/// Compare saved results: two runs on one machine, or several machines
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// The baseline: a results file, or the folder that holds it
    #[arg(value_name = "OLD.json")]
    old: PathBuf,

    /// What to compare with it [default: the baseline's other machines]
    #[arg(value_name = "NEW.json")]
    new: Vec<PathBuf>,

    /// Exit with 1 if a row's whole interval says that it takes this much longer, such as 10%
    #[arg(long, value_name = "PERCENT", value_parser = parse_percent)]
    fail_slower: Option<f64>,

    /// List ties too
    #[arg(long)]
    all: bool,

    /// How to print the result
    #[arg(long, value_enum, ignore_case = true, default_value = "table")]
    format: Format,

    #[command(flatten, next_help_heading = "Rows")]
    filter: FilterArgs,
}

fn parse_percent(text: &str) -> Result<f64, &'static str> {
    let percent = text.trim().trim_end_matches('%').trim().parse::<f64>().ok();
    let valid = percent.filter(|percent| (0.0..=10_000.0).contains(percent));
    valid.map(|percent| percent / 100.0).ok_or("write a percentage from 0 to 10000, such as 10%")
}

pub fn run(args: Args) -> anyhow::Result<()> {
    let old = args.filter.apply(&Results::load(&args.old)?)?;
    let new = args.filter.apply(&Results::load_all(&args.new)?)?;
    let mut comparisons = match (&args.new[..], old.runs.len()) {
        ([], 0 | 1) => {
            return Err(wrong_call(
                "these results hold one run; give a second file to compare them with",
            ));
        }
        ([], runs) => (1..runs).map(|run| Comparison::of((&old, 0), (&old, run))).collect(),
        _ => Comparison::all(&old, &new),
    };
    // A filter may have taken all of a run's rows.
    comparisons
        .retain(|comparison| !(comparison.changes.is_empty() && comparison.only_new.is_empty()));
    Comparison::ensure_overlap(&comparisons).map_err(anyhow::Error::msg)?;
    match args.format {
        Format::Table => Page::of_comparisons(&comparisons, args.all).print()?,
        Format::Json => {
            let all = comparisons.iter().map(|comparison| to_json(comparison, args.fail_slower));
            terminal::print_json(&json!({ "comparisons": Vec::from_iter(all) }))?;
        }
    }
    args.fail_slower.map_or(Ok(()), |threshold| check(&comparisons, threshold))
}

fn check(comparisons: &[Comparison], threshold: f64) -> anyhow::Result<()> {
    let rows = |count| summary::count(count, "row", "rows");
    let changes = || comparisons.iter().flat_map(|comparison| &comparison.changes);
    let percent = (threshold * 1e4).round() / 100.0;
    let undecided = changes().filter(|change| change.may_be_slower_by(threshold)).count();
    if undecided > 0 {
        terminal::warn(format!(
            "{} may be over {percent}% slower, but the runs are too noisy or short to tell; give both more --time",
            rows(undecided)
        ));
    }
    let mut slower = changes().filter(|change| change.is_slower_by(threshold));
    match slower.next() {
        Some(Change { new, .. }) => bail!(
            "{} got over {percent}% slower, led by {} in {}",
            rows(1 + slower.count()),
            new.contender(),
            new.task
        ),
        None => Ok(()),
    }
}

fn to_json(comparison: &Comparison, threshold: Option<f64>) -> Value {
    let change = |change: &Change| {
        json!({
            "task": change.new.task,
            "provider": change.new.provider,
            "backend": change.new.backend,
            "old": change.speeds[0],
            "new": change.speeds[1],
            "ratio": change.ratio,
            "verdict": change.difference(),
            "fails": threshold.is_some_and(|threshold| change.is_slower_by(threshold)),
        })
    };
    json!({
        "old": comparison.old.name,
        "new": comparison.new.name,
        "same_machine": comparison.is_same_machine(),
        "drift": comparison.drift,
        "rows": Vec::from_iter(comparison.changes.iter().map(change)),
        "only_old": comparison.only_old.len(),
        "only_new": comparison.only_new.len(),
    })
}
