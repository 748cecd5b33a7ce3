//! Results as CSV: one line of summary figures for each row.

use std::collections::HashMap;

use crate::{Measured, OURS, Ranked, Results, Row, Run, contests};

struct Line<'a> {
    results: &'a Results,
    run: &'a Run,
    row: &'a Row,
    /// Its place among those who did the same task.
    place: Ranked<'a>,
}

type Column = (&'static str, fn(&Line) -> String);

const COLUMNS: &[Column] = &[
    ("machine", |line| text(&line.run.name)),
    ("workload", |line| line.row.task.workload.to_string()),
    ("provider", |line| text(line.row.library())),
    ("provider_version", |line| {
        line.results
            .provider_of(line.row)
            .map(|provider| text(&provider.version))
            .unwrap_or_default()
    }),
    ("backend", |line| match &line.row.backend {
        Some(forced) => text(forced),
        None if line.row.library() == OURS => text(&line.run.backend),
        None => String::new(),
    }),
    ("cipher", |line| text(&line.row.task.cipher)),
    ("key_bits", |line| line.row.task.key_bits.to_string()),
    ("mode", |line| text(&line.row.task.mode)),
    ("direction", |line| line.row.task.direction.to_string()),
    ("bytes", |line| line.row.task.bytes.to_string()),
    ("threads", |line| line.row.task.threads.to_string()),
    ("mb_per_s", |line| number((line.row.task.bytes > 0).then(|| line.row.throughput().value))),
    ("mb_per_s_low", |line| number(line.has_range().then(|| line.row.throughput().low))),
    ("mb_per_s_high", |line| number(line.has_range().then(|| line.row.throughput().high))),
    ("contender", |line| text(&line.row.contender())),
    ("rank", |line| line.place.rank.to_string()),
    ("to_fastest", |line| number(Some(line.place.to_fastest.estimate.value))),
    ("to_fastest_low", |line| {
        number(line.has_interval().then_some(line.place.to_fastest.estimate.low))
    }),
    ("to_fastest_high", |line| {
        number(line.has_interval().then_some(line.place.to_fastest.estimate.high))
    }),
    ("kernel", |line| text(&line.row.kernel)),
    ("content", |line| text(&line.row.task.content)),
    ("variant", |line| text(&line.row.task.variant)),
    ("security", |line| {
        line.row.security.as_ref().map(|security| security.status.to_string()).unwrap_or_default()
    }),
    ("samples", |line| line.row.samples.len().to_string()),
    ("calls_per_s", |line| number(Some(line.row.calls_per_second().value))),
    ("wall_s", |line| number(Some(line.row.seconds_per_call().value))),
    ("wall_s_low", |line| number(line.has_interval().then(|| line.row.seconds_per_call().low))),
    ("wall_s_high", |line| number(line.has_interval().then(|| line.row.seconds_per_call().high))),
    ("user_s", |line| number(line.row.user_seconds_per_call())),
    ("system_s", |line| number(line.row.system_seconds_per_call())),
    ("cpu_load", |line| number(line.row.cpu_load())),
    ("peak_memory_bytes", |line| count(line.row.peak_memory_bytes)),
    ("cycles_per_byte", |line| value(line.row.cycles_per_byte(line.run))),
    ("cycles_source", |line| source(line.row.cycles_per_byte(line.run))),
    ("joules_per_gb", |line| value(line.row.joules_per_gb(line.run))),
    ("energy_source", |line| source(line.row.joules_per_gb(line.run))),
    ("latency_median_s", |line| number(line.row.latency.map(|latency| latency.median))),
    ("latency_p99_s", |line| number(line.row.latency.map(|latency| latency.p99))),
    ("latency_p999_s", |line| number(line.row.latency.map(|latency| latency.p999))),
    ("receiver_cpu_load", |line| number(line.row.receiver.map(|usage| usage.cpu_load))),
    ("receiver_peak_memory_bytes", |line| {
        count(line.row.receiver.and_then(|usage| usage.peak_memory_bytes))
    }),
];

impl Line<'_> {
    fn has_interval(&self) -> bool {
        self.row.samples.len() > 1
    }

    fn has_range(&self) -> bool {
        self.has_interval() && self.row.task.bytes > 0
    }
}

impl Results {
    /// A header, then a line for each row. Times are for one call.
    pub fn to_csv(&self) -> String {
        const IN_MEMORY: &str = "writing equal records to memory cannot fail";
        let mut writer = csv::Writer::from_writer(Vec::new());
        writer.write_record(COLUMNS.iter().map(|(name, _)| name)).expect(IN_MEMORY);
        let places = contests(&self.rows).into_iter().flat_map(|contest| contest.entries);
        let places: HashMap<*const Row, Ranked> =
            places.map(|place| (std::ptr::from_ref(place.row), place)).collect();
        for row in &self.rows {
            let line = Line {
                results: self,
                run: self.run_of(row),
                row,
                place: places[&std::ptr::from_ref(row)],
            };
            writer.write_record(COLUMNS.iter().map(|(_, cell)| cell(&line))).expect(IN_MEMORY);
        }
        String::from_utf8(writer.into_inner().expect(IN_MEMORY)).expect("every cell is text")
    }
}

/// An apostrophe stops a spreadsheet from running a label as a formula.
fn text(label: &str) -> String {
    let label = cipherlab_common::text::printable(label);
    if label.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{label}") } else { label }
}

/// Six significant digits, with no exponent.
fn number(value: Option<f64>) -> String {
    match value {
        Some(0.0) => "0".to_owned(),
        Some(value) => {
            let decimals = (5.0 - value.abs().log10().floor()).clamp(0.0, 20.0) as usize;
            format!("{value:.decimals$}")
        }
        None => String::new(),
    }
}

fn count(value: Option<u64>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn value(figure: Option<Measured>) -> String {
    number(figure.map(|figure| figure.value))
}

fn source(figure: Option<Measured>) -> String {
    let source = match figure {
        Some(Measured { estimated: false, .. }) => "counter",
        Some(Measured { estimated: true, .. }) => "estimate",
        None => "not measured",
    };
    source.to_owned()
}
