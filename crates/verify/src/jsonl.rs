//! Vector files with one JSON object on each line. `docs/ciphers.md` describes the fields.

use cipherlab_ciphers::{Mode, Spec};
use serde::Deserialize;

use crate::hex_text;
use crate::vector::{Kind, Record, Unusable, Vector, cipher_for};

#[derive(Deserialize)]
struct Line {
    cipher: String,
    mode: String,
    key: String,
    effective_bits: Option<u16>,
    iv: Option<String>,
    aad: Option<String>,
    plaintext: String,
    ciphertext: String,
    tag: Option<String>,
}

pub fn parse(text: &str) -> Vec<Record> {
    (1..)
        .zip(text.lines())
        .filter(|(_, json)| !json.trim().is_empty())
        .map(|(line, json)| Record { line, vector: parse_line(json) })
        .collect()
}

fn parse_line(json: &str) -> Result<Vector, Unusable> {
    let line: Line = serde_json::from_str(json).map_err(|error| {
        // The parser counts lines within this one line, which would mislead.
        Unusable::Malformed(error.to_string().replace(" at line 1 column", " at column"))
    })?;
    let unsupported = |error: cipherlab_ciphers::Error| Unusable::Unsupported(error.to_string());
    let family: Spec = line.cipher.parse().map_err(unsupported)?;
    let mode: Mode = line.mode.parse().map_err(unsupported)?;
    if mode.is_aead() != line.tag.is_some() {
        return Err(Unusable::Malformed(
            "gcm and poly1305 need a tag, and no other mode has one".into(),
        ));
    }

    let key = bytes("key", Some(line.key))?;
    let mut cipher = cipher_for(family, mode, key.len())?;
    if let Some(bits) = line.effective_bits {
        cipher = cipher
            .with_effective_bits(bits)
            .map_err(|error| Unusable::Malformed(error.to_string()))?;
    }
    Ok(Vector {
        cipher,
        mode,
        key,
        iv: bytes("iv", line.iv)?,
        aad: bytes("aad", line.aad)?,
        plaintext: bytes("plaintext", Some(line.plaintext))?,
        ciphertext: bytes("ciphertext", Some(line.ciphertext))?,
        tag: bytes("tag", line.tag)?,
        kind: Kind::Pair,
    })
}

fn bytes(field: &str, hex: Option<String>) -> Result<Vec<u8>, Unusable> {
    hex_text::decode(&hex.unwrap_or_default())
        .map_err(|problem| Unusable::Malformed(format!("{field} {problem}")))
}
