//! Where a file keeps its salt, IV and tag around the ciphertext.

use std::fmt;
use std::str::FromStr;

use cipherlab_common::text::printable;

/// What `openssl enc` writes before its salt.
pub(super) const SALTED: &[u8] = b"Salted__";
/// The most bytes on either side of the ciphertext.
pub(super) const MAX_FRAME_LEN: usize = 1024;
/// The longest salt or IV.
pub(super) const MAX_SLOT_LEN: usize = 256;

/// The parts of a file in order, such as `salt:16 iv:16 ciphertext`.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Layout {
    header: Vec<Part>,
    trailer: Vec<Part>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Part {
    Literal(Vec<u8>),
    /// A length of 0 stands for the usual one, until [`Layout::sized`] sets it.
    Slot(Slot, usize),
}

/// A part whose bytes differ from file to file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Slot {
    Salt,
    Iv,
    Tag,
}

impl Slot {
    pub fn name(self) -> &'static str {
        match self {
            Self::Salt => "salt",
            Self::Iv => "iv",
            Self::Tag => "tag",
        }
    }
}

/// The bytes before and after the ciphertext. Either may hold some ciphertext too.
#[derive(Clone, Copy)]
pub(super) struct Ends<'a> {
    pub start: &'a [u8],
    pub end: Option<&'a [u8]>,
}

impl Layout {
    pub(super) fn header_len(&self) -> usize {
        self.header.iter().map(Part::len).sum()
    }

    pub(super) fn trailer_len(&self) -> usize {
        self.trailer.iter().map(Part::len).sum()
    }

    pub(super) fn len_of(&self, slot: Slot) -> Option<usize> {
        self.header.iter().chain(&self.trailer).find(|part| part.is(slot)).map(Part::len)
    }

    pub(super) fn has(&self, slot: Slot) -> bool {
        self.len_of(slot).is_some()
    }

    pub(super) fn has_tag_first(&self) -> bool {
        self.header.iter().any(|part| part.is(Slot::Tag))
    }

    pub(super) fn is_openssl(&self) -> bool {
        self.header.first().is_some_and(Part::is_salted)
    }

    /// Gives `slot` a length, unless it has one.
    pub(super) fn sized(mut self, slot: Slot, len: usize) -> Self {
        let parts = self.header.iter_mut().chain(&mut self.trailer);
        parts
            .filter(|part| **part == Part::Slot(slot, 0))
            .for_each(|part| *part = Part::Slot(slot, len));
        self
    }

    /// Takes `slot` out. `Salted__` goes with the salt.
    pub(super) fn without(mut self, slot: Slot) -> Self {
        let stays = |part: &Part| !(part.is(slot) || slot == Slot::Salt && part.is_salted());
        self.header.retain(stays);
        self.trailer.retain(stays);
        self
    }

    pub(super) fn with_tag_last(mut self) -> Self {
        self.trailer.push(Part::Slot(Slot::Tag, 0));
        self
    }

    /// The bytes of `slot` in a file, if it has that part and `ends` reaches it.
    pub(super) fn read<'a>(&self, slot: Slot, ends: Ends<'a>) -> Option<&'a [u8]> {
        self.split(ends).find(|(part, _)| part.is(slot)).and_then(|(_, bytes)| bytes)
    }

    /// Whether each literal that `ends` reaches is in its place.
    pub(super) fn matches(&self, ends: Ends) -> bool {
        self.split(ends).all(|pair| match pair {
            (Part::Literal(expected), Some(found)) => expected == found,
            _ => true,
        })
    }

    fn split<'a>(&self, ends: Ends<'a>) -> impl Iterator<Item = (&Part, Option<&'a [u8]>)> {
        let trailer =
            ends.end.and_then(|end| end.get(end.len().checked_sub(self.trailer_len())?..));
        [(&self.header, Some(ends.start)), (&self.trailer, trailer)].into_iter().flat_map(
            |(parts, mut rest)| {
                parts.iter().map(move |part| {
                    let halves = rest.and_then(|rest| rest.split_at_checked(part.len()));
                    rest = halves.map(|(_, after)| after);
                    (part, halves.map(|(bytes, _)| bytes))
                })
            },
        )
    }

    /// The header and the trailer of a file. A tag is cut to the length that the layout gives it.
    pub(super) fn frame(&self, salt: &[u8], iv: &[u8], tag: &[u8; 16]) -> [Vec<u8>; 2] {
        [&self.header, &self.trailer].map(|parts| {
            let pieces = parts.iter().map(|part| match part {
                Part::Literal(bytes) => bytes,
                Part::Slot(Slot::Salt, _) => salt,
                Part::Slot(Slot::Iv, _) => iv,
                Part::Slot(Slot::Tag, len) => &tag[..*len],
            });
            pieces.flatten().copied().collect()
        })
    }
}

impl Part {
    fn len(&self) -> usize {
        match self {
            Self::Literal(bytes) => bytes.len(),
            Self::Slot(_, len) => *len,
        }
    }

    fn is(&self, slot: Slot) -> bool {
        matches!(self, Self::Slot(own, _) if *own == slot)
    }

    fn is_salted(&self) -> bool {
        matches!(self, Self::Literal(bytes) if bytes == SALTED)
    }

    fn parse(word: &str) -> Result<Self, String> {
        let (name, argument) =
            word.split_once(':').map_or((word, None), |(name, rest)| (name, Some(rest)));
        let (slot, longest) = match (name, argument) {
            ("salted__", None) => return Ok(Self::Literal(SALTED.into())),
            ("hex", Some(digits)) => {
                return hex::decode(digits)
                    .map(Self::Literal)
                    .map_err(|_| "needs pairs of hex digits".into());
            }
            ("salt", _) => (Slot::Salt, MAX_SLOT_LEN),
            ("iv" | "nonce", _) => (Slot::Iv, MAX_SLOT_LEN),
            ("tag", _) => (Slot::Tag, 16),
            _ => {
                return Err(
                    "is none of Salted__, salt:N, iv:N, ciphertext, tag:N and hex:BYTES".into()
                );
            }
        };
        match argument.map(str::parse) {
            None => Ok(Self::Slot(slot, 0)),
            Some(Ok(len)) if (1..=longest).contains(&len) => Ok(Self::Slot(slot, len)),
            Some(_) => Err(format!("needs a size of 1 to {longest} bytes")),
        }
    }
}

impl FromStr for Layout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut layout = Self::default();
        let mut ciphertexts = 0;
        for word in text.to_lowercase().split([' ', '\t', ',']).filter(|word| !word.is_empty()) {
            if word == "ciphertext" {
                ciphertexts += 1;
                continue;
            }
            let part =
                Part::parse(word).map_err(|problem| format!("'{}' {problem}", printable(word)))?;
            if let Part::Slot(slot, _) = part
                && layout.has(slot)
            {
                return Err(format!("a layout has only one {}", slot.name()));
            }
            if ciphertexts == 0 { &mut layout.header } else { &mut layout.trailer }.push(part);
        }
        if ciphertexts != 1 {
            return Err(
                "a layout has the word ciphertext once, as in 'salt:16 iv:16 ciphertext'".into()
            );
        }
        if layout.header_len().max(layout.trailer_len()) > MAX_FRAME_LEN / 2 {
            return Err(format!(
                "a layout has at most {} bytes on each side of the ciphertext",
                MAX_FRAME_LEN / 2
            ));
        }
        Ok(layout)
    }
}

impl fmt::Display for Layout {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.header.iter().try_for_each(|part| write!(f, "{part} "))?;
        f.write_str("ciphertext")?;
        self.trailer.iter().try_for_each(|part| write!(f, " {part}"))
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            _ if self.is_salted() => f.write_str("Salted__"),
            Self::Literal(bytes) => write!(f, "hex:{}", hex::encode(bytes)),
            Self::Slot(slot, 0) => f.write_str(slot.name()),
            Self::Slot(slot, len) => write!(f, "{}:{len}", slot.name()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parts_are_read_from_both_ends() {
        let layout: Layout = " HEX:0a0B  Salt:2,ciphertext nonce:3 tag:4".parse().unwrap();
        assert_eq!(layout.to_string(), "hex:0a0b salt:2 ciphertext iv:3 tag:4");
        let file = b"\x0a\x0bss-----iiitttt";
        let ends = Ends { start: file, end: Some(file) };
        assert!(layout.matches(ends) && !layout.matches(Ends { start: &file[1..], ..ends }));
        assert_eq!(layout.read(Slot::Salt, ends), Some(&b"ss"[..]));
        assert_eq!(layout.read(Slot::Iv, ends), Some(&b"iii"[..]));
        assert_eq!(layout.read(Slot::Iv, Ends { end: None, ..ends }), None);
        assert_eq!(layout.frame(b"ss", b"iii", &[b't'; 16]).join(&b"-----"[..]), file);
    }

    #[test]
    fn bad_layouts_are_explained() {
        for (text, expected) in [
            ("", "ciphertext once"),
            ("ciphertext ciphertext", "ciphertext once"),
            ("iv:8 iv:8 ciphertext", "only one iv"),
            ("salt:0 ciphertext", "1 to 256"),
            ("ciphertext tag:17", "1 to 16"),
            ("pepper:8 ciphertext", "none of"),
            ("hex:abc ciphertext", "pairs"),
        ] {
            assert!(text.parse::<Layout>().unwrap_err().contains(expected), "{text}");
        }
    }
}
