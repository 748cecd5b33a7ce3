//! One run against another.

use cipherlab_results::{Change, Comparison, Difference, Row, Run, Workload};

use super::figures;
use super::page::{Cell, Column, Page};
use crate::terminal::table::Color;

/// Up to this many rows, ties are listed too.
const FEW_ROWS: usize = 20;

impl Page {
    pub fn of_comparisons(comparisons: &[Comparison], in_full: bool) -> Self {
        let mut page = Self::default();
        for comparison in comparisons {
            page.heading(format!("{} against {}", comparison.new.name, comparison.old.name));
            page.text(format!("Old: {}", describe(comparison.old)));
            page.text(format!("New: {}", describe(comparison.new)));
            page.text(correction(comparison));
            let lists_ties = in_full || comparison.changes.len() <= FEW_ROWS;
            let is_listed = |change: &&Change| lists_ties || change.difference() != Difference::Tie;
            page.table(columns(&comparison.changes.iter().filter(is_listed).collect::<Vec<_>>()));
            page.text(tally(comparison, lists_ties));
        }
        page
    }
}

fn describe(run: &Run) -> String {
    format!("{}, {}, cipherlab {}", run.machine.summary(), run.started, run.cipherlab_version)
}

fn correction(comparison: &Comparison) -> String {
    let mut text = match comparison.drift {
        _ if !comparison.is_same_machine() => "The machines differ, so median speeds are compared as they are.".to_owned(),
        None => "Speeds are each run's best 5%. The runs share no reference workloads, so the machine's drift is not corrected.".to_owned(),
        Some(drift) => format!(
            "Speeds are each run's best 5%. Ratios are corrected for the machine's own pace, which was {} for serial code and {} for parallel code.",
            figures::times(drift.latency),
            figures::times(drift.throughput)
        ),
    };
    for new in &comparison.new.providers {
        if let Some(old) = comparison
            .old
            .providers
            .iter()
            .find(|old| old.name == new.name && old.version != new.version)
        {
            text += &format!(" {} went from {} to {}.", new.name, old.version, new.version);
        }
    }
    text
}

fn columns(changes: &[&Change]) -> Vec<Column> {
    let speed = |change: &Change, run: usize| {
        format!(
            "{} {}",
            figures::number(change.speeds[run]),
            if change.new.task.bytes > 0 { "MB/s" } else { "/s" }
        )
    };
    let verdict = |change: &Change| match change.difference() {
        Difference::Faster => Cell::coloured("faster", Some(Color::Green)),
        Difference::Slower => Cell::coloured("slower", Some(Color::Red)),
        Difference::Tie => "tie".into(),
    };
    vec![
        Column::text(
            "Case",
            changes.iter().map(|change| figures::marked(case(change.new), change.new)),
        ),
        Column::text("Provider", changes.iter().map(|change| contenders(change))),
        Column::numbers("Old", changes.iter().map(|change| speed(change, 0))).optional(),
        Column::numbers("New", changes.iter().map(|change| speed(change, 1))).optional(),
        Column::numbers("Ratio", changes.iter().map(|change| figures::times(change.ratio.value))),
        Column::text("Interval", changes.iter().map(|change| figures::interval(change.ratio))),
        Column::text("Verdict", changes.iter().map(|change| verdict(change))),
    ]
}

fn contenders(change: &Change) -> String {
    let (old, new) = (change.old.contender(), change.new.contender());
    if old == new { new } else { format!("{old} to {new}") }
}

fn case(Row { task, .. }: &Row) -> String {
    let content = Some(&task.content).filter(|content| !matches!(content.as_str(), "" | "random"));
    let variant = Some(&task.variant).filter(|_| task.workload == Workload::Together);
    content
        .into_iter()
        .chain(variant)
        .fold(task.to_string(), |text, part| format!("{text}, {part}"))
}

fn tally(comparison: &Comparison, lists_ties: bool) -> String {
    let with = |difference| {
        comparison.changes.iter().filter(|change| change.difference() == difference).count()
    };
    let (slower, faster, tied) =
        (with(Difference::Slower), with(Difference::Faster), with(Difference::Tie));
    let hint = if lists_ties { "" } else { " (--all lists them)" };
    let mut text = match comparison.changes.len() {
        0 => "They have no row in common.".to_owned(),
        _ => format!(
            "{slower} slower, {faster} faster, {tied} tied{hint}; {} overall. The intervals hold together at 95%.",
            figures::times(comparison.overall())
        ),
    };
    for (rows, which) in [(&comparison.only_old, "old"), (&comparison.only_new, "new")] {
        if !rows.is_empty() {
            text += &format!(
                " Only the {which} run has {}.",
                figures::count(rows.len(), "other row", "other rows")
            );
        }
    }
    text
}
