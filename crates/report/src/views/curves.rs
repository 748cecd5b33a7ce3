//! Line charts: speed against size, and against threads.

use super::entry::{Entry, Facet, Measure, grouped_by, varies};
use super::slice::{Namer, caption, slices};

use crate::{Axis, Chart, Figure, Line, Scale, Section, Series, Unit};

const LINE: [Facet; 3] = [Facet::Cipher, Facet::Mode, Facet::Library];

/// With more lines than this, each library and kind of mode gets a chart of its own.
const MOST_MIXED_LINES: usize = 10;

pub fn sizes(entries: &[&Entry<'_>]) -> Section {
    let x = Axis::new("Size", Unit::Bytes).scale(Scale::Log);
    let figure =
        |name, title, measure| Figure::new(name, charts(title, entries, Facet::Size, &x, measure));
    Section::new("Speed against size")
        .with(figure("throughput-by-size", "Throughput against size", Measure::Throughput))
        .with(figure("time-by-size", "Time against size", Measure::Time))
        .introduced_by("Each call has a fixed cost, which short messages feel and long ones hide.")
}

pub fn threads(entries: &[&Entry<'_>], measure: Measure) -> Section {
    let x = Axis::new("Threads", Unit::Count).scale(Scale::Linear);
    Section::new("Thread scaling")
        .with(Figure::new(
            "threads",
            charts("Thread scaling", entries, Facet::Threads, &x, measure),
        ))
        .introduced_by("The work of all threads together.")
}

fn charts(
    title: &str,
    entries: &[&Entry<'_>],
    along: Facet,
    x: &Axis,
    measure: Measure,
) -> Vec<Chart> {
    if !varies(entries, along) {
        return Vec::new();
    }
    let mut charts = Vec::new();
    for mixed in slices(entries, &[LINE[0], LINE[1], LINE[2], along]) {
        let mut lines = grouped_by(&mixed, &LINE);
        lines.retain(|line| varies(line, along));
        let shown = lines.concat();
        let parts = match lines.len() {
            0 => Vec::new(),
            1..=MOST_MIXED_LINES => vec![shown],
            _ => slices(&shown, &[Facet::Cipher, along]),
        };
        charts.extend(parts.iter().map(|slice| chart(title, slice, along, x, measure)));
    }
    charts
}

fn chart(title: &str, slice: &[&Entry<'_>], along: Facet, x: &Axis, measure: Measure) -> Chart {
    let namer = Namer::new(slice, &LINE);
    let only_libraries_differ = varies(slice, Facet::Library)
        && !varies(slice, Facet::Cipher)
        && !varies(slice, Facet::Mode);
    let mut lines = grouped_by(slice, &LINE);
    let top_speed = |line: &[&Entry<'_>]| {
        line.iter().map(|entry| entry.speed(Measure::Throughput).value).fold(0.0, f64::max)
    };
    lines.sort_by(|a, b| top_speed(b).total_cmp(&top_speed(a)));
    let lines = lines.iter().map(|line| {
        let series = match only_libraries_differ {
            true => line[0].series(Facet::Library),
            false => Series::cipher(namer.name(line[0])),
        };
        let point =
            |entry: &&Entry<'_>| (entry.order(along) as f64, entry.estimate(entry.speed(measure)));
        Line::new(series, line.iter().map(point).collect())
    });
    caption(Chart::lines(title, x.clone(), slice[0].axis(measure), lines.collect()), slice)
}
