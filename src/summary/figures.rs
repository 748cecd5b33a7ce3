//! Numbers as the summaries write them.

use cipherlab_common::units::format_size;
use cipherlab_results::{Difference, Estimate, Measured, Ratio, Row, Run, Task};

use super::page::Cell;
use crate::terminal::table::Color;

pub fn count(number: usize, one: &str, many: &str) -> String {
    format!("{number} {}", if number == 1 { one } else { many })
}

/// Three significant digits, or the whole number with its thousands marked.
pub fn number(value: f64) -> String {
    if value < 999.5 {
        let decimals = (2.0 - value.max(1e-4).log10().floor()) as usize;
        return format!("{value:.decimals$}");
    }
    let digits = format!("{value:.0}");
    let groups: Vec<_> = digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect();
    groups.join(",")
}

pub fn seconds(value: f64) -> String {
    let units = [(1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (scale, unit) =
        units.into_iter().find(|(scale, _)| value >= *scale).unwrap_or((1e-9, "ns"));
    format!("{} {unit}", number(value / scale))
}

pub fn memory(bytes: Option<u64>) -> String {
    bytes.map(|bytes| format!("{:.0} MB", bytes as f64 / 1e6)).unwrap_or_default()
}

pub fn percent(fraction: Option<f64>) -> String {
    fraction.map(|fraction| format!("{:.0}%", fraction * 100.0)).unwrap_or_default()
}

/// The farther end of the 95% interval, rounded up so that it never claims too much.
pub fn margin(estimate: Estimate) -> String {
    match estimate.relative_error() * 100.0 {
        percent if percent <= 0.9 && estimate.has_interval() => {
            format!("±{:.1}%", (percent * 10.0).ceil().max(1.0) / 10.0)
        }
        _ => rough_margin(estimate),
    }
}

/// As [`margin`], in whole percent.
pub fn rough_margin(estimate: Estimate) -> String {
    let percent = (estimate.relative_error() * 100.0).ceil().max(1.0);
    if estimate.has_interval() { format!("±{percent:.0}%") } else { "±?".to_owned() }
}

pub fn times(ratio: f64) -> String {
    if (0.1..1.0).contains(&ratio) {
        format!("{ratio:.2}×")
    } else {
        format!("{}×", number(ratio))
    }
}

pub fn interval(estimate: Estimate) -> String {
    let end = |ratio| times(ratio).replace('×', "");
    if estimate.has_interval() {
        format!("{}–{}", end(estimate.low), end(estimate.high))
    } else {
        String::new()
    }
}

/// A ratio followed by `suffix`, or "tie".
pub fn verdict(ratio: Ratio, suffix: &str) -> Cell {
    match ratio.difference() {
        Difference::Faster => {
            Cell::coloured(times(ratio.estimate.value) + suffix, Some(Color::Green))
        }
        Difference::Slower => (times(ratio.estimate.value) + suffix).into(),
        Difference::Tie => format!("tie{suffix}").into(),
    }
}

/// An estimate is marked with a tilde.
pub fn measured(figure: Option<Measured>) -> String {
    let mark = |figure: Measured| {
        format!("{}{}", if figure.estimated { "~" } else { "" }, number(figure.value))
    };
    figure.map(mark).unwrap_or_default()
}

pub const WEAK_LEGEND: &str = "† weak or broken.";

/// `name`, marked if the row's cipher is weak.
pub fn marked(name: String, row: &Row) -> Cell {
    if row.is_weak() { Cell::coloured(name + " †", Some(Color::Yellow)) } else { name.into() }
}

pub fn size(task: &Task) -> String {
    if task.bytes > 0 { format_size(task.bytes) } else { String::new() }
}

/// Where the run's figures come from.
pub fn sources(run: &Run, rows: &[&Row]) -> String {
    let rounds = rows.iter().map(|row| row.samples.len()).max().unwrap_or(0);
    let energy = match rows.iter().find_map(|row| row.joules_per_gb(run)) {
        Some(Measured { estimated: false, .. }) => {
            "Energy is the whole processor's, from RAPL.".to_owned()
        }
        Some(_) => format!("Energy is an estimate from {} W.", run.watts.unwrap_or_default()),
        None => "Energy was not measured.".to_owned(),
    };
    let end = if run.complete { "" } else { ", interrupted" };
    format!(
        "Medians of {} in {}{end}, seed {}. {energy}",
        count(rounds, "round", "rounds"),
        seconds(run.seconds),
        run.seed
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_keep_three_digits_at_any_scale() {
        let shown = [0.01234, 1.5, 99.94, 999.6, 1234567.0].map(number);
        assert_eq!(shown, ["0.0123", "1.50", "99.9", "1,000", "1,234,567"]);
    }

    #[test]
    fn margins_round_up() {
        let margin = |high| margin(Estimate { value: 100.0, low: 100.0, high, samples: 9 });
        assert_eq!([100.0, 100.31, 101.2].map(margin), ["±0.1%", "±0.4%", "±2%"]);
    }
}
