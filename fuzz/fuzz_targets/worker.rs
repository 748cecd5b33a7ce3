//! The lines that the benchmark and its workers exchange.

#![no_main]

use cipherlab_bench::protocol::{Hello, Job, Line, Sample};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(line) = text.parse::<Line>() else { return };
    if let Ok(hello) = Hello::from_line(&line) {
        assert_eq!(Hello::from_line(&hello.to_line().to_string().parse().unwrap()), Ok(hello));
    }
    if let Ok(sample) = Sample::from_line(&line) {
        assert_eq!(Sample::from_line(&sample.to_line()), Ok(sample));
    }
    if let Ok(job) = Job::from_line(&line) {
        assert_eq!(Job::from_line(&job.to_line()).unwrap().to_line(), job.to_line());
    }
});
