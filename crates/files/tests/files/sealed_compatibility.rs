//! The sealed format is what its specification says, and what version 1 wrote still opens.

use std::fs;
use std::path::Path;
use std::process::Command;

use cipherlab_files::sealed::Suite;
use cipherlab_files::{RawKey, Secret};

use crate::sealed::{key, noise, open, password, seal, suite};

const KEY: [&str; 2] = ["key", "000102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"];

#[test]
fn the_samples_of_version_1_open() {
    let folder = Path::new("tests/samples-v1");
    let plain = fs::read(folder.join("plain.txt")).unwrap();
    let mut opened = 0;
    for entry in fs::read_dir(folder).unwrap() {
        let name = entry.unwrap().file_name().into_string().unwrap();
        let Some(stem) = name.strip_suffix(".clab") else { continue };
        let secret = match stem.starts_with("key") {
            true => Secret::Key(RawKey::from_hex(KEY[1]).unwrap()),
            false => password("première version"),
        };
        let (released, header) = open(&secret, fs::File::open(folder.join(&name)).unwrap());
        assert!(stem.ends_with(&header.unwrap().suite.to_string()), "{name}");
        assert_eq!(released, if stem.contains("empty") { &[][..] } else { &plain }, "{name}");
        opened += 1;
    }
    assert_eq!(opened, 22);
}

fn assert_python_reads(sealed: &[u8], secret: [&str; 2], plain: &[u8], suite: Suite) {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, sealed).unwrap();
    let python = std::env::var_os("CIPHERLAB_PYTHON").unwrap_or("python3".into());
    let output = Command::new(python)
        .arg("tests/reader/read_sealed.py")
        .arg(file.path())
        .args(secret)
        .output();
    let output = output.expect("Python runs");
    assert!(output.status.success(), "{suite}: {}", String::from_utf8_lossy(&output.stderr));
    assert!(output.stdout == plain, "{suite} with {} bytes", plain.len());
}

#[test]
#[ignore = "needs python3 with cryptography and argon2-cffi"]
fn the_independent_reader_opens_every_mode() {
    let modes = ["gcm", "cbc", "cbc-cs1", "cbc-cs2", "cbc-cs3", "cfb", "cfb8", "ofb", "ctr"];
    let others = [suite("chacha20", "poly1305"), suite("3des", "cbc"), suite("blowfish", "ctr")];
    for suite in modes.map(|mode| suite("aes-192", mode)).into_iter().chain(others) {
        // The last chunk is empty, shorter than a block, whole blocks, and a block and a bit.
        for len in [0, 105, 132, 121] {
            let plain = noise(len);
            assert_python_reads(&seal(&key(), suite, Some(50), &plain), KEY, &plain, suite);
        }
    }
}

#[test]
#[ignore = "needs python3 with cryptography and argon2-cffi"]
fn the_independent_reader_follows_passwords_and_changes_of_key() {
    let (suite, plain) = (suite("blowfish", "cbc"), noise(17 << 20));
    let sealed = seal(&password("cafe\u{301}"), suite, None, &plain);
    assert_python_reads(&sealed, ["password", "caf\u{e9}"], &plain, suite);
}
