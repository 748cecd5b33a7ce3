//! How a password became bytes, accidents included.

use std::fmt;
use std::str::FromStr;

use unicode_normalization::UnicodeNormalization;
use zeroize::Zeroizing;

use super::choice::choice;
use super::kdf::Bytes;
use crate::secret::{Password, WINDOWS_1252_EXTRAS};

choice! {
    "password encoding": Charset {
        Utf8 = "utf-8",
        Windows1252 = "windows-1252" | "cp1252",
        /// The low byte of each UTF-16 unit, which is what Java's PBE keys take.
        Latin1 = "iso-8859-1" | "latin-1",
        Utf16Le = "utf-16le" | "utf-16" | "unicode",
        Utf16Be = "utf-16be",
        /// The password file's bytes up to the first LF or NUL, as OpenSSL reads them.
        AsSaved = "as-saved",
    }
}

choice! {
    "change to a password": Change {
        Trim = "trim",
        Nfc = "nfc",
        Nfd = "nfd",
        Bom = "bom",
        Cr = "cr",
        Lf = "lf",
    }
}

/// A character set, and what happened to the password before it was encoded: `utf-8+bom+cr`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PasswordEncoding {
    charset: Charset,
    changes: Vec<Change>,
}

/// One way in which the user's password may have become bytes.
pub(super) struct Form {
    pub encoding: PasswordEncoding,
    pub bytes: Bytes,
    /// Whether the user gave exactly these bytes, as opposed to their being a known accident.
    pub is_given: bool,
}

impl Default for PasswordEncoding {
    fn default() -> Self {
        Self { charset: Charset::Utf8, changes: Vec::new() }
    }
}

impl PasswordEncoding {
    /// The password's bytes, or `None` if this encoding cannot hold it.
    pub(super) fn encode(&self, password: &Password) -> Option<Bytes> {
        let given = Zeroizing::new(password.text().to_owned());
        let text =
            self.changes.iter().fold(given, |text, change| Zeroizing::new(change.apply(&text)));
        let bytes = match self.charset {
            Charset::Utf8 => text.as_bytes().into(),
            Charset::Windows1252 => text.chars().map(to_windows_1252).collect::<Option<_>>()?,
            Charset::Latin1 => text.encode_utf16().map(|unit| unit as u8).collect(),
            Charset::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Charset::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Charset::AsSaved => {
                password.saved_bytes()?.split(|byte| matches!(byte, b'\n' | 0)).next()?.into()
            }
        };
        Some(Zeroizing::new(bytes))
    }

    /// The distinct byte strings that `password` may have become, the likeliest first. A `given`
    /// character set rules out the others, and given changes rule out all else.
    pub(super) fn forms(given: Option<&Self>, password: &Password) -> Vec<Form> {
        let encodings = match given {
            Some(exact) if !exact.changes.is_empty() => vec![exact.clone()],
            _ => Self::accidents(given.map(|encoding| encoding.charset)),
        };
        let as_saved = Self { charset: Charset::AsSaved, changes: Vec::new() }.encode(password);
        let mut forms: Vec<Form> = Vec::new();
        for encoding in encodings {
            let Some(bytes) = encoding.encode(password) else { continue };
            if forms.iter().all(|form| form.bytes != bytes) {
                let is_given = forms.is_empty() || as_saved.as_ref() == Some(&bytes);
                forms.push(Form { encoding, bytes, is_given });
            }
        }
        forms.sort_by_key(|form| !form.is_given);
        forms
    }

    fn accidents(only: Option<Charset>) -> Vec<Self> {
        use {Change::*, Charset::*};
        let usual = only.unwrap_or(Utf8);
        let accidents: [(Charset, &[Change]); 13] = [
            (usual, &[]),
            (usual, &[Nfc]),
            (usual, &[Nfd]),
            (Windows1252, &[]),
            (Windows1252, &[Nfc]),
            (Latin1, &[]),
            (usual, &[Trim]),
            (usual, &[Cr]),
            (usual, &[Bom]),
            (usual, &[Bom, Cr]),
            (usual, &[Lf]),
            (Utf16Le, &[]),
            (AsSaved, &[]),
        ];
        let allowed =
            accidents.into_iter().filter(|(charset, _)| only.is_none_or(|only| only == *charset));
        allowed.map(|(charset, changes)| Self { charset, changes: changes.into() }).collect()
    }
}

impl Change {
    fn apply(self, text: &str) -> String {
        match self {
            Self::Trim => text.trim().into(),
            Self::Nfc => text.nfc().collect(),
            Self::Nfd => text.nfd().collect(),
            Self::Bom => format!("\u{feff}{text}"),
            Self::Cr => format!("{text}\r"),
            Self::Lf => format!("{text}\n"),
        }
    }
}

fn to_windows_1252(character: char) -> Option<u8> {
    let extra = WINDOWS_1252_EXTRAS.iter().position(|&extra| extra == character);
    extra.map(|index| 0x80 + index as u8).or(u8::try_from(character).ok())
}

impl FromStr for PasswordEncoding {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split('+');
        let charset = words.next().unwrap_or_default().parse()?;
        Ok(Self { charset, changes: words.map(str::parse).collect::<Result<_, _>>()? })
    }
}

impl fmt::Display for PasswordEncoding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.charset)?;
        self.changes.iter().try_for_each(|change| write!(f, "+{change}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encode(encoding: &str, password: &str) -> Option<Vec<u8>> {
        let encoding: PasswordEncoding = encoding.parse().unwrap();
        encoding.encode(&Password::new(password)).map(|bytes| bytes.to_vec())
    }

    #[test]
    fn encodings_give_the_bytes_of_their_standards() {
        assert_eq!(encode("CP1252", "ü€").unwrap(), b"\xfc\x80");
        assert_eq!(encode("windows-1252", "鍵"), None);
        assert_eq!(encode("iso-8859-1", "ü€").unwrap(), b"\xfc\xac");
        assert_eq!(encode("utf-16le", "aü").unwrap(), b"a\0\xfc\0");
        assert_eq!(encode("utf8+nfd+bom+cr", "ü").unwrap(), b"\xef\xbb\xbfu\xcc\x88\r");
    }

    #[test]
    fn forms_are_distinct_and_start_with_the_password_as_given() {
        let forms = PasswordEncoding::forms(None, &Password::new("pw"));
        let names: Vec<_> = forms.iter().map(|form| form.encoding.to_string()).collect();
        assert_eq!(
            names,
            ["utf-8", "utf-8+cr", "utf-8+bom", "utf-8+bom+cr", "utf-8+lf", "utf-16le"]
        );
    }
}
