//! The views of results, checked on made-up samples whose right answers are known.

mod answer;
mod comparison;
mod figures;
mod formats;

use cipherlab_results::{Operation, Results, Row, Run, Sample, Security, Status, Task, Workload};

const BYTES: u64 = 1_000_000;

fn task(cipher: &str, mode: &str) -> Task {
    Task {
        workload: Workload::Memory,
        cipher: cipher.to_owned(),
        key_bits: 128,
        mode: mode.to_owned(),
        direction: Operation::Encrypt,
        bytes: BYTES,
        threads: 1,
        content: "random".to_owned(),
        variant: String::new(),
    }
}

/// One sample a round, at each of these speeds in MB/s.
fn samples(speeds: impl IntoIterator<Item = f64>) -> Vec<Sample> {
    let sample =
        |(round, speed)| Sample { round, calls: 1, seconds: 1.0 / speed, ..Sample::default() };
    (0..).zip(speeds).map(sample).collect()
}

fn row(provider: &str, cipher: &str, mode: &str, speed: f64) -> Row {
    let status = if cipher == "des" { Status::Broken } else { Status::Recommended };
    Row {
        security: Some(Security { status, reason: String::new() }),
        ..Row::new(task(cipher, mode), provider, samples([speed; 15]))
    }
}

fn results(rows: Vec<Row>) -> Results {
    Results {
        runs: vec![Run { name: "here".to_owned(), ..Run::default() }],
        rows,
        ..Results::default()
    }
}

#[track_caller]
fn assert_near(actual: f64, expected: f64) {
    assert!((actual / expected - 1.0).abs() < 1e-6, "{actual} is not {expected}");
}
