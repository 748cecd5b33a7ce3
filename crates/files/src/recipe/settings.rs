//! A recipe as far as somebody has stated it, in flags or in TOML.

use std::fmt::Display;
use std::io::Write;
use std::ops::RangeInclusive;
use std::path::Path;
use std::str::FromStr;

use cipherlab_ciphers::{Mode, Padding, Spec};
use cipherlab_common::text::{self, printable};

use super::choice::{is_same_name, unknown};
use super::layout::{MAX_SLOT_LEN, Slot};
use super::{Armor, Digest, Kdf, Layout, PasswordEncoding, named, wrong_call};
use crate::{PendingFile, RawKey, Result};

const MAX_FILE_LEN: u64 = 64 << 10;
const MAX_ITERATIONS: u32 = 100_000_000;
const HEX_FIELDS: [&str; 3] = ["salt", "iv", "fill"];

/// Any of a recipe's fields. [`Settings::set`] checks a value; whether the values fit together
/// shows when an [`Encryptor`](super::Encryptor) or [`Decryptor`](super::Decryptor) is made.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Settings {
    /// The recipe that these settings amend.
    pub recipe: Option<Box<Settings>>,
    pub cipher: Option<Spec>,
    pub mode: Option<Mode>,
    pub key_bits: Option<usize>,
    /// Whether the cipher is spelled `des-ede` or `des-ede3`, which to OpenSSL means ECB.
    pub(super) is_bare_ede: bool,
    pub(super) effective_bits: Option<u16>,
    pub(super) padding: Option<Padding>,
    pub(super) pad_to: Option<usize>,
    pub(super) kdf: Option<Kdf>,
    pub(super) digest: Option<Digest>,
    pub(super) iterations: Option<u32>,
    pub(super) fill: Option<u8>,
    pub(super) salt: Option<Vec<u8>>,
    pub(super) iv: Option<Vec<u8>>,
    pub(super) layout: Option<Layout>,
    pub(super) armor: Option<Armor>,
    pub(super) wrap: Option<usize>,
    pub(super) password_encoding: Option<PasswordEncoding>,
}

impl Settings {
    /// The fields' names, which are also the flags'.
    pub const FIELDS: [&str; 16] = [
        "cipher",
        "mode",
        "key-bits",
        "effective-bits",
        "padding",
        "pad-to",
        "kdf",
        "digest",
        "iterations",
        "fill",
        "salt",
        "iv",
        "layout",
        "armor",
        "wrap",
        "password-encoding",
    ];

    /// Settings that start from a named recipe.
    pub fn named(name: &str) -> Result<Self> {
        Self::find_named(name).map(Self::amending).map_err(wrong_call)
    }

    /// Settings that start from a named recipe or else from a TOML file.
    pub fn load(name_or_path: &Path) -> Result<Self> {
        let by_name = Self::named(&name_or_path.to_string_lossy());
        if by_name.is_ok() || (name_or_path.extension().is_none() && !name_or_path.exists()) {
            return by_name;
        }
        let contents = text::read(name_or_path, MAX_FILE_LEN).map_err(wrong_call)?;
        let shown = text::printable_path(name_or_path);
        Self::from_toml(&contents)
            .map_err(|problem| wrong_call(format!("the recipe {shown}: {problem}")))
    }

    /// Settings that start from a recipe in TOML, which may itself amend a named `recipe`.
    pub fn from_toml(contents: &str) -> Result<Self> {
        // A recipe copied from a web page may have no-break spaces, which no field has a use for.
        let contents = contents.replace('\u{a0}', " ");
        let table = contents.parse().map_err(|error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + contents.bytes().take(start).filter(|&byte| byte == b'\n').count();
            wrong_call(format!("line {line} is not TOML: {}", printable(error.message().trim())))
        })?;
        let settings = Self::from_table(&table).map_err(wrong_call)?;
        if settings == Self::default() {
            return Err(wrong_call("it has no fields; write lines such as cipher = \"aes-256\""));
        }
        Ok(settings.merged()?.amending())
    }

    pub(super) fn from_table(table: &toml::Table) -> Result<Self, String> {
        let mut settings = Self::default();
        for (field, value) in table {
            let value = match value {
                toml::Value::String(text) => text.clone(),
                // Hex that happens to read as a number would lose its leading zeros.
                toml::Value::Integer(number)
                    if !HEX_FIELDS.iter().any(|hex| is_same_name(hex, field)) =>
                {
                    number.to_string()
                }
                _ => return Err(format!("{} needs a value in quotes", printable(field))),
            };
            match field.to_lowercase().as_str() {
                "name" | "description" => {}
                "recipe" => settings.recipe = Some(Self::find_named(&value)?.into()),
                _ => settings.assign(field, &value)?,
            }
        }
        Ok(settings)
    }

    fn find_named(name: &str) -> Result<Self, String> {
        let found = named().iter().find(|recipe| is_same_name(&recipe.name, name));
        found.map(|recipe| recipe.settings.clone()).ok_or_else(|| {
            unknown(
                "recipe",
                name,
                &named().iter().map(|recipe| recipe.name.as_str()).collect::<Vec<_>>(),
            )
        })
    }

    pub(super) fn amending(self) -> Self {
        Self { recipe: Some(self.into()), ..Self::default() }
    }

    /// Sets one of [`Self::FIELDS`] from the text of its value.
    pub fn set(&mut self, field: &str, value: &str) -> Result<()> {
        self.assign(field, value).map_err(|problem| wrong_call(format!("--{problem}")))
    }

    fn assign(&mut self, field: &str, value: &str) -> Result<(), String> {
        let Some(field) = Self::FIELDS.into_iter().find(|known| is_same_name(known, field)) else {
            return Err(unknown("field", field, &Self::FIELDS));
        };
        self.parse_into(field, value.trim()).map_err(|problem| format!("{field}: {problem}"))
    }

    fn parse_into(&mut self, field: &str, value: &str) -> Result<(), String> {
        match field {
            "cipher" => {
                self.cipher = Some(parse(value)?);
                let bare = ["des-ede", "des-ede3"];
                self.is_bare_ede = bare.iter().any(|name| name.eq_ignore_ascii_case(value));
            }
            "mode" => self.mode = Some(parse(value)?),
            "key-bits" => self.key_bits = Some(key_bits(value)?),
            "effective-bits" => self.effective_bits = Some(number(value, 1..=1024)?),
            "padding" => self.padding = Some(parse(value)?),
            "pad-to" => self.pad_to = Some(number(value, 1..=255)?),
            "kdf" => self.kdf = Some(parse(value)?),
            "digest" => self.digest = Some(parse(value)?),
            "iterations" => self.iterations = Some(number(value, 1..=MAX_ITERATIONS)?),
            "fill" => self.fill = Some(one_byte(value)?),
            "salt" => self.salt = Some(hex_bytes(value)?),
            "iv" => self.iv = Some(hex_bytes(value)?),
            "layout" => self.layout = Some(parse(value)?),
            "armor" => self.armor = Some(parse(value)?),
            "wrap" => self.wrap = Some(number(value, 0..=4096)?),
            _ => self.password_encoding = Some(parse(value)?),
        }
        Ok(())
    }

    /// The fields that are set here, each with the text that [`Self::set`] takes.
    pub fn fields(&self) -> Vec<(&'static str, String)> {
        fn shown(value: Option<impl Display>) -> Option<String> {
            value.map(|value| value.to_string())
        }
        let cipher = self.cipher.map(|spec| match spec.names_key_size() {
            true => spec.cipher().to_string(),
            false => spec.cipher().family().name().into(),
        });
        let values = [
            cipher,
            shown(self.stated_mode()),
            shown(self.key_bits),
            shown(self.effective_bits),
            shown(self.stated_padding()),
            shown(self.pad_to),
            shown(self.kdf),
            shown(self.digest),
            shown(self.iterations),
            self.fill.map(|fill| hex::encode([fill])),
            self.salt.as_ref().map(hex::encode),
            self.iv.as_ref().map(hex::encode),
            shown(self.layout.as_ref()),
            shown(self.armor),
            shown(self.wrap),
            shown(self.password_encoding.as_ref()),
        ];
        Self::FIELDS
            .into_iter()
            .zip(values)
            .filter_map(|(field, value)| Some((field, value?)))
            .collect()
    }

    /// The flags that give the fields set here, and nothing else, as a whole recipe.
    pub fn flags(&self) -> String {
        let quote = if cfg!(windows) { "\"" } else { "'" };
        self.fields().into_iter().fold("--recipe raw".into(), |flags, (field, value)| {
            let quote = if value.contains(' ') { quote } else { "" };
            format!("{flags} --{field} {quote}{value}{quote}")
        })
    }

    /// The fields set here, as a file for `--recipe`.
    pub fn to_toml(&self) -> String {
        self.values().map(|(field, value)| format!("{field} = {value}\n")).collect()
    }

    fn values(&self) -> impl Iterator<Item = (&'static str, toml::Value)> {
        self.fields().into_iter().map(|(field, text)| match text.parse() {
            Ok(number) if !HEX_FIELDS.contains(&field) => (field, toml::Value::Integer(number)),
            _ => (field, text.into()),
        })
    }

    /// Whether the recipe writes text.
    pub fn is_armored(&self) -> bool {
        self.merged().is_ok_and(|merged| merged.armor.is_some_and(|armor| armor != Armor::None))
    }

    /// Writes [`Self::to_toml`] to a new file.
    pub fn save(&self, path: &Path) -> Result<()> {
        let file = PendingFile::create(path, false)?;
        file.sink().write_all(self.to_toml().as_bytes())?;
        file.commit()
    }

    /// The first field set here that means nothing to the sealed format.
    pub fn recipe_only_field(&self) -> Option<&'static str> {
        let rest = Self { cipher: None, mode: None, key_bits: None, ..self.clone() };
        rest.fields().first().map(|(field, _)| *field)
    }

    /// The mode, from its own field or from the cipher's name.
    pub(super) fn stated_mode(&self) -> Option<Mode> {
        self.mode.or(self.cipher.and_then(Spec::mode))
    }

    pub(super) fn stated_padding(&self) -> Option<Padding> {
        self.padding.or(self.cipher.and_then(Spec::padding))
    }

    pub(super) fn given(&self, slot: Slot) -> Option<&[u8]> {
        match slot {
            Slot::Salt => self.salt.as_deref(),
            Slot::Iv => self.iv.as_deref(),
            Slot::Tag => None,
        }
    }
}

/// As the fields of a recipe file.
impl serde::Serialize for Settings {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.values())
    }
}

fn parse<T: FromStr<Err: Display>>(value: &str) -> Result<T, String> {
    value.parse().map_err(|problem: T::Err| problem.to_string())
}

fn number<T: FromStr + PartialOrd + Display>(
    value: &str,
    range: RangeInclusive<T>,
) -> Result<T, String> {
    let number = value.replace(['_', ','], "").parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| {
        format!(
            "'{}' is not a whole number from {} to {}",
            printable(value),
            range.start(),
            range.end()
        )
    })
}

fn key_bits(value: &str) -> Result<usize, String> {
    let bits: usize = number(value, 8..=4096)?;
    if bits.is_multiple_of(8) { Ok(bits) } else { Err(format!("{bits} is not a multiple of 8")) }
}

fn hex_bytes(value: &str) -> Result<Vec<u8>, String> {
    let bytes = RawKey::parse_hex(value).ok().map(|parsed| parsed.bytes().to_vec());
    bytes.filter(|bytes| bytes.len() <= MAX_SLOT_LEN).ok_or_else(|| {
        format!("give 1 to {MAX_SLOT_LEN} bytes as pairs of hex digits, such as 5e1f0a77")
    })
}

fn one_byte(value: &str) -> Result<u8, String> {
    match hex_bytes(value).as_deref() {
        Ok(&[byte]) => Ok(byte),
        _ => {
            Err("give one byte as two hex digits: 00 is a zero byte, and 30 the character 0".into())
        }
    }
}
