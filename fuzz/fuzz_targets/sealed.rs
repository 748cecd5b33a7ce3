//! Sealed files. Every seed holds the same text, so any other output is a forgery.

#![no_main]

use cipherlab_common::Silent;
use cipherlab_files::sealed::Opener;
use cipherlab_files::{Password, RawKey, Secret, Sink, Source};

const PLAINTEXT: &[u8] = include_bytes!("../../crates/files/tests/samples-v1/plain.txt");
const ARGON2_LIMIT: u64 = 16 << 10;

libfuzzer_sys::fuzz_target!(|file: &[u8]| {
    for secret in [Secret::Key(RawKey::new(&[0; 16])), Secret::Password(Password::new("fuzz"))] {
        let mut released = Vec::new();
        let outcome = Opener::new(&secret, ARGON2_LIMIT)
            .open(&mut Source::stream(file, &Silent), &mut Sink::stream(&mut released));
        assert!(PLAINTEXT.starts_with(&released));
        assert!(outcome.is_err() || released == PLAINTEXT);
    }
});
