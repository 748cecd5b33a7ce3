//! Results files. Whatever is accepted must be fit for the statistics.

#![no_main]

use cipherlab_results::{Answer, Comparison, Results, contests};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(results) = Results::from_json(text) else { return };
    assert_eq!(Results::from_json(&results.to_json()).unwrap().to_csv(), results.to_csv());
    Answer::all(&results);
    contests(&results.rows);
    Comparison::all(&results, &results);
});
