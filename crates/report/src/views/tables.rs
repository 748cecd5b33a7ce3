//! The tables of a report: the costs of a call and a byte, the average for each mode, and every row.

use cipherlab_results::{Results, Sweep, Workload};

use super::entry::{Entry, Facet, Measure, grouped_by, only, varies};
use crate::table::Exported;
use crate::{Cell, Column, Section, Table, Tags, Unit};

pub fn section(results: &Results, entries: &[&Entry<'_>]) -> Section {
    Section::new("Tables")
        .with(averages(entries))
        .with(costs(entries))
        .with(every_row(results, entries))
}

/// Those of `facets` that tell `entries` apart, or that a table would be unclear without.
fn worth_a_column(entries: &[&Entry<'_>], facets: &[Facet]) -> Vec<Facet> {
    let is_telling = |facet, entry: &Entry<'_>| match facet {
        Facet::Workload => entry.row.task.workload != Workload::Memory,
        _ => !entry.phrase(facet).is_empty(),
    };
    let worth =
        |&facet: &Facet| varies(entries, facet) || entries.iter().any(|e| is_telling(facet, e));
    facets.iter().copied().filter(worth).collect()
}

fn column(facet: &Facet) -> Column {
    match facet {
        Facet::Size => Column::number(facet.title(), Unit::Bytes),
        Facet::Threads => Column::number(facet.title(), Unit::Count),
        _ => Column::text(facet.title()),
    }
}

fn cell(entry: &Entry<'_>, facet: Facet) -> Cell {
    match facet {
        _ if entry.text(facet).is_empty() => Cell::Empty,
        Facet::Cipher => entry.label(entry.text(facet)).into(),
        Facet::Size | Facet::Threads => (entry.order(facet) as f64).into(),
        _ => entry.text(facet).into(),
    }
}

/// The tags of a row that sums up `entry` and others that differ from it in `facets`.
fn tags_without(entry: &Entry<'_>, facets: &[Facet]) -> Tags {
    entry.tags.iter().filter(|(name, _)| facets.iter().all(|f| f.title() != *name)).collect()
}

/// The straight line through each sweep of at least three sizes; two fit any line.
fn costs(entries: &[&Entry<'_>]) -> Table {
    let facets: Vec<Facet> = Facet::ALL.into_iter().filter(|facet| *facet != Facet::Size).collect();
    let mut sweeps = grouped_by(entries, &facets);
    sweeps.retain(|sweep| sweep.len() >= 3);
    let shown = worth_a_column(&sweeps.concat(), &facets);
    let figures =
        [Column::number("Per call", Unit::Seconds), Column::number("Per byte", Unit::Seconds)];
    let mut table = Table::new(
        "costs",
        "Cost of a call and of a byte",
        shown.iter().map(column).chain(figures),
    )
    .note("From a straight line through the times at all sizes.");
    for entries in sweeps {
        for sweep in Sweep::all(entries.iter().map(|entry| entry.row)) {
            let names = shown.iter().map(|&facet| cell(entries[0], facet));
            let costs = sweep.costs().map(Into::into);
            table.push_tagged(names.chain(costs), tags_without(entries[0], &[Facet::Size]));
        }
    }
    table
}

fn averages(entries: &[&Entry<'_>]) -> Table {
    const AVERAGED: [Facet; 3] = [Facet::Mode, Facet::Size, Facet::Content];
    let entries =
        only(entries, |entry| entry.row.task.bytes > 0 && !entry.row.task.mode.is_empty());
    let facets: Vec<Facet> = Facet::ALL.into_iter().filter(|f| !AVERAGED.contains(f)).collect();
    let shown = worth_a_column(&entries, &facets);
    let modes: Vec<&str> =
        grouped_by(&entries, &[Facet::Mode]).iter().map(|mode| mode[0].text(Facet::Mode)).collect();

    let mode_columns = modes.iter().map(|mode| Column::number(*mode, Unit::named("MB/s")));
    let columns = shown.iter().map(column).chain([Column::text("Sizes")]).chain(mode_columns);
    let mut table = Table::new("averages", "Average throughput for each mode", columns).note(
        "The arithmetic mean over the sizes listed: those at which all of a row's modes were \
         measured, if there are any.",
    );
    for group in grouped_by(&entries, &facets) {
        let fair = at_shared_sizes(&group);
        let mean = |mode: &&str| {
            let of_mode = only(&fair, |entry| entry.text(Facet::Mode) == *mode);
            let total: f64 = of_mode.iter().map(|entry| entry.rate()).sum();
            Cell::from((!of_mode.is_empty()).then(|| total / of_mode.len() as f64))
        };
        let cells = shown.iter().map(|&facet| cell(group[0], facet)).chain([sizes(&fair).into()]);

        let tags = tags_without(group[0], &AVERAGED);
        table.push_tagged(cells.chain(modes.iter().map(mean)), tags);
    }
    table
}

/// A mode that was also measured at a small size would otherwise look slower than it is.
fn at_shared_sizes<'e, 'a>(group: &[&'e Entry<'a>]) -> Vec<&'e Entry<'a>> {
    let modes = |entries: &[&Entry<'_>]| grouped_by(entries, &[Facet::Mode]).len();
    let all_modes = modes(group);
    let mut shared = grouped_by(group, &[Facet::Size]);
    shared.retain(|size| modes(size) == all_modes);
    if shared.is_empty() { group.to_vec() } else { shared.concat() }
}

fn sizes(entries: &[&Entry<'_>]) -> String {
    let sizes: Vec<&str> =
        grouped_by(entries, &[Facet::Size]).iter().map(|size| size[0].text(Facet::Size)).collect();
    match sizes[..] {
        [least, _, .., most] => format!("{} from {least} to {most}", sizes.len()),
        _ => sizes.join(", "),
    }
}

/// A column of figures, which is shown if any row has one.
type Figures = (&'static str, Unit, fn(&Entry<'_>) -> Option<f64>);

fn figures() -> [Figures; 10] {
    fn throughput(entry: &Entry<'_>) -> Option<f64> {
        (entry.row.task.bytes > 0).then(|| entry.rate())
    }
    fn uncertainty(entry: &Entry<'_>) -> Option<f64> {
        let speed = entry.speed(Measure::Throughput);
        speed.has_interval().then(|| 100.0 * speed.relative_error())
    }
    [
        ("Speed", Unit::named("MB/s"), throughput),
        ("Time", Unit::Seconds, |entry| Some(entry.seconds.value)),
        ("±", Unit::named("%"), uncertainty),
        ("99th percentile", Unit::Seconds, |entry| Some(entry.row.latency?.p99)),
        ("99.9th percentile", Unit::Seconds, |entry| Some(entry.row.latency?.p999)),
        ("Cycles per byte", Unit::named(""), |entry| {
            entry.row.cycles_per_byte(entry.run).filter(|c| !c.estimated).map(|c| c.value)
        }),
        ("Cycles per byte", Unit::named("est."), |entry| {
            entry.row.cycles_per_byte(entry.run).filter(|c| c.estimated).map(|c| c.value)
        }),
        ("Energy", Unit::named("J/GB"), |entry| {
            entry.row.joules_per_gb(entry.run).filter(|j| !j.estimated).map(|j| j.value)
        }),
        ("Energy", Unit::named("J/GB, est."), |entry| {
            entry.row.joules_per_gb(entry.run).filter(|j| j.estimated).map(|j| j.value)
        }),
        ("CPU", Unit::named("%"), |entry| Some(100.0 * entry.row.cpu_load()?)),
    ]
}

/// `entries` are all the rows of `results`, in their order.
fn every_row(results: &Results, entries: &[&Entry<'_>]) -> Table {
    let facets = worth_a_column(entries, &Facet::ALL);
    let mut figures = figures().to_vec();
    figures.retain(|(_, _, read)| entries.iter().any(|entry| read(entry).is_some()));
    let figure_columns =
        figures.iter().map(|(title, unit, _)| Column::number(*title, unit.clone()));
    let columns = facets.iter().map(column).chain(figure_columns).chain([Column::text("Kernel")]);

    let mut table = Table::new("results", "Every result", columns)
        .note("Medians, with the time of one call. ± reaches the farther end of the 95% interval.");
    for entry in entries {
        let names = facets.iter().map(|&facet| cell(entry, facet));
        let numbers = figures.iter().map(|(_, _, read)| read(entry).into());
        table.push_tagged(
            names.chain(numbers).chain([entry.row.kernel.as_str().into()]),
            entry.tags.clone(),
        );
    }
    let csv = results.to_csv();
    let mut lines = csv.split_inclusive('\n').map(str::to_owned);
    let head = lines.next().unwrap_or_default();
    table.full_csv = Some(Exported { head, rows: lines.collect(), tail: String::new() });
    table
}
