//! Turning any bytes that a sender calls a name into names that this system can hold.

use std::ffi::OsString;

use sha2::{Digest, Sha256};

/// The longest name of one file or folder on the usual file systems, in bytes.
const MAX_PART_LEN: usize = 255;
/// A longer ending is no file type, and may be cut like the rest.
const MAX_ENDING_LEN: usize = 16;
/// The start of the receiver's own files, which no sender may write to.
pub(super) const RESERVED_PREFIX: &str = ".cipherlab-";

/// One part of a name, which can lead nowhere but to an entry of the folder that it is used in.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Part(Vec<u8>);

/// Splits a name into its folders and its last part.
pub(super) fn split(name: &[u8]) -> (Vec<Part>, Part) {
    let parts = name.split(|&byte| byte == b'/').filter(|part| !matches!(*part, b"" | b"."));
    let mut parts: Vec<_> = parts.map(Part::new).collect();
    let last = parts.pop().unwrap_or_else(|| Part::new(b"unnamed"));
    (parts, last)
}

impl Part {
    fn new(bytes: &[u8]) -> Self {
        let mut bytes: Vec<_> =
            bytes.iter().map(|&byte| if byte == 0 { b'_' } else { byte }).collect();
        let start = &bytes[..bytes.len().min(RESERVED_PREFIX.len())];
        if bytes == b".." || start.eq_ignore_ascii_case(RESERVED_PREFIX.as_bytes()) {
            bytes.insert(0, b'_');
        }
        let is_text = std::str::from_utf8(&bytes).is_ok();
        match Self(bytes) {
            part if cfg!(windows) || (cfg!(target_os = "macos") && !is_text) => part.portable(),
            part => part,
        }
    }

    /// The same, keeping to what Windows allows, which FAT and SMB volumes demand anywhere.
    pub(super) fn portable(&self) -> Self {
        let is_forbidden =
            |c: char| c < ' ' || c == char::REPLACEMENT_CHARACTER || r#"<>:"\|?*"#.contains(c);
        let mut name = String::from_utf8_lossy(&self.0).replace(is_forbidden, "_");
        if name.ends_with(['.', ' ']) {
            name.push('_');
        }
        if is_windows_device(&name) {
            name.insert(0, '_');
        }
        Self(name.into_bytes())
    }

    /// The name itself for 0, then `name (1).ext` and so on, cut to a length that fits.
    pub(super) fn numbered(&self, number: usize) -> OsString {
        let dot = self.0.iter().rposition(|&byte| byte == b'.');
        let dot = dot.filter(|&dot| dot > 0 && self.0.len() - dot <= MAX_ENDING_LEN);
        let (stem, ending) = self.0.split_at(dot.unwrap_or(self.0.len()));
        let mark = if number == 0 { String::new() } else { format!(" ({number})") };
        let mut room = stem.len().min(MAX_PART_LEN - mark.len() - ending.len());
        if let Ok(text) = std::str::from_utf8(stem) {
            room = text.floor_char_boundary(room);
        }
        to_os_string([&stem[..room], mark.as_bytes(), ending].concat())
    }

    /// The hidden name of an unfinished file. Senders of one name at one time take different slots.
    pub(super) fn partial(&self, slot: usize) -> String {
        format!("{RESERVED_PREFIX}{}-{slot}.part", hex::encode(&Sha256::digest(&self.0)[..12]))
    }
}

fn is_windows_device(name: &str) -> bool {
    let stem = name.split('.').next().unwrap_or_default().trim_end().to_ascii_uppercase();
    let port = stem.strip_prefix("COM").or(stem.strip_prefix("LPT"));
    ["CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"].contains(&stem.as_str())
        || port.is_some_and(|port| port.chars().count() == 1 && "0123456789¹²³".contains(port))
}

#[cfg(unix)]
fn to_os_string(bytes: Vec<u8>) -> OsString {
    std::os::unix::ffi::OsStringExt::from_vec(bytes)
}

#[cfg(not(unix))]
fn to_os_string(bytes: Vec<u8>) -> OsString {
    String::from_utf8_lossy(&bytes).into_owned().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_made_to_suit_windows() {
        for (name, portable) in [
            (&b"plain name.txt"[..], "plain name.txt"),
            (b"C:\\evil", "C__evil"),
            (b"what?\n*", "what___"),
            (b"dots...", "dots..._"),
            (b"nul.txt", "_nul.txt"),
            (b"COM1 .log", "_COM1 .log"),
            (b"COM10", "COM10"),
            (b"caf\xe9", "caf_"),
        ] {
            assert_eq!(Part::new(name).portable().numbered(0), portable);
        }
    }

    #[test]
    fn numbers_go_before_the_ending_and_always_fit() {
        assert_eq!(Part::new(b"photo.jpg").numbered(2), "photo (2).jpg");
        assert_eq!(Part::new(b".profile").numbered(1), ".profile (1)");
        let long = Part::new(format!("{}.txt", "é".repeat(200)).as_bytes());
        assert_eq!(long.numbered(10), format!("{} (10).txt", "é".repeat(123)).as_str());
    }
}
