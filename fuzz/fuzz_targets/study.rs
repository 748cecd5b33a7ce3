//! Study files, as far as their plans.

#![no_main]

use cipherlab_results::study::Study;

libfuzzer_sys::fuzz_target!(|text: &str| match Study::parse(text) {
    Ok(study) => assert!(study.plan().rounds > Some(0)),
    Err(mistake) => assert!((1..=text.split('\n').count()).contains(&mistake.line)),
});
