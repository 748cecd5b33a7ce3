//! Ciphertext as text: base64 or hex, however it was wrapped and saved.

mod decode;
mod encode;
#[cfg(test)]
mod tests;

pub(super) use decode::Decoder;
pub(super) use encode::Encoder;

use super::choice::choice;

/// How much of a file tells its armor. Damage further on is then reported as such.
const DETECTION_LEN: usize = 1024;
/// `Salted_` in base64.
const SALTED_BASE64: &[u8] = b"U2FsdGVkX";
/// With fewer characters than this, one kind of text passes for another by chance.
const CONCLUSIVE_LEN: usize = 24;
/// What Jasypt puts before a value in a properties file.
const OPENING: &[u8] = b"ENC(";

choice! {
    /// How ciphertext is written as text.
    "armor": Armor {
        None = "none" | "binary",
        Base64 = "base64",
        Base64Url = "base64url",
        Hex = "hex",
    }
}

impl Armor {
    /// The armors that a file which starts with `head` may have, the likeliest first.
    pub(super) fn detect(head: &[u8]) -> Vec<Self> {
        let opening = Opening::of(head);
        let mut text = head[opening.len..head.len().min(opening.len + DETECTION_LEN)].to_vec();
        let text_len = opening.width.narrow(&mut text);
        text.truncate(text_len);
        text.retain(|&byte| !(byte.is_ascii_whitespace() || opening.is_enclosed && byte == b')'));

        let holds =
            |armor: Self| !text.is_empty() && text.iter().all(|&byte| armor.symbol(byte).is_some());
        let base64 = if text.iter().any(|byte| b"-_".contains(byte)) {
            Self::Base64Url
        } else {
            Self::Base64
        };
        let is_base64 = holds(base64) || text.starts_with(SALTED_BASE64) || opening.is_enclosed;
        let mut armors = Vec::new();
        armors.extend(holds(Self::Hex).then_some(Self::Hex));
        armors.extend(is_base64.then_some(base64));
        // A few random bytes are base64 too often for that to be the first guess.
        let is_slight = head.len() < 8 && !text.ends_with(b"=") && !holds(Self::Hex);
        armors.insert(if is_slight { 0 } else { armors.len() }, Self::None);
        if text.len() >= CONCLUSIVE_LEN {
            armors.truncate(1);
        }
        armors
    }

    /// The standard form of one of its characters. Both kinds of base64 take both alphabets.
    fn symbol(self, byte: u8) -> Option<u8> {
        match (self, byte) {
            (Self::Hex, _) => byte.is_ascii_hexdigit().then_some(byte),
            (_, b'-' | b'+') => Some(b'+'),
            (_, b'_' | b'/') => Some(b'/'),
            _ => (byte.is_ascii_alphanumeric() || byte == b'=').then_some(byte),
        }
    }

    /// The size of its smallest whole group, in characters and in bytes.
    fn group(self) -> (usize, usize) {
        if self == Self::Hex { (2, 1) } else { (4, 3) }
    }
}

/// How many bytes a character of the text takes.
#[derive(Clone, Copy, PartialEq)]
enum Width {
    Byte,
    Utf16Le,
    Utf16Be,
}

impl Width {
    fn len(self) -> usize {
        if self == Self::Byte { 1 } else { 2 }
    }

    /// Rewrites `text` as one byte a character, and returns their count. What is not ASCII stays so.
    fn narrow(self, text: &mut [u8]) -> usize {
        let low = match self {
            Self::Byte => return text.len(),
            Self::Utf16Le => 0,
            Self::Utf16Be => 1,
        };
        for index in 0..text.len() / 2 {
            text[index] = if text[2 * index + 1 - low] == 0 { text[2 * index + low] } else { 0xff };
        }
        text.len() / 2
    }
}

/// What stands before the armored value: a byte order mark, and `ENC(` with any property name.
struct Opening {
    width: Width,
    len: usize,
    is_enclosed: bool,
}

impl Opening {
    fn of(head: &[u8]) -> Self {
        let (width, mark_len) = match head {
            [0xef, 0xbb, 0xbf, ..] => (Width::Byte, 3),
            [0xff, 0xfe, ..] => (Width::Utf16Le, 2),
            [0xfe, 0xff, ..] => (Width::Utf16Be, 2),
            [_, 0, _, 0, ..] => (Width::Utf16Le, 0),
            [0, _, 0, _, ..] => (Width::Utf16Be, 0),
            _ => (Width::Byte, 0),
        };
        let mut text = head[mark_len..head.len().min(DETECTION_LEN)].to_vec();
        let text_len = width.narrow(&mut text);
        let is_plain = |byte: &&u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
        let plain = &text[..text[..text_len].iter().take_while(is_plain).count()];
        let enclosed_at = plain.windows(OPENING.len()).position(|window| window == OPENING);
        let skipped = enclosed_at.map_or(0, |at| at + OPENING.len());
        Self { width, len: mark_len + skipped * width.len(), is_enclosed: enclosed_at.is_some() }
    }
}
