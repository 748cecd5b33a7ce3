//! Errors in the libraries' own words, each with the field beside which the page shows it.

use std::fmt::Display;

use cipherlab_files::recipe::Settings;
use serde::Serialize;

pub type Result<T, E = Problem> = std::result::Result<T, E>;

#[derive(Clone, Debug, Serialize)]
pub struct Problem {
    /// Absent when no one field is at fault.
    pub field: Option<&'static str>,
    pub message: String,
}

impl Problem {
    pub fn new(cause: impl Display) -> Self {
        Self { field: None, message: cause.to_string() }
    }

    pub fn at(field: &'static str, cause: impl Display) -> Self {
        Self { field: Some(field), message: cause.to_string() }
    }

    /// Blames `field`, unless another is blamed already.
    pub fn or_at(self, field: &'static str) -> Self {
        Self { field: self.field.or(Some(field)), ..self }
    }
}

/// Says which field an error belongs to.
pub trait Blame<T> {
    fn at(self, field: &'static str) -> Result<T>;
}

impl<T, E: Display> Blame<T> for std::result::Result<T, E> {
    fn at(self, field: &'static str) -> Result<T> {
        self.map_err(|cause| Problem::at(field, cause))
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

impl From<cipherlab_bench::Error> for Problem {
    fn from(error: cipherlab_bench::Error) -> Self {
        use cipherlab_bench::Error::*;
        match error {
            Plan { field: "input", .. } | Input { .. } => Self::at("file", error),
            Plan { field, .. } => Self::at(field, error),
            _ => Self::new(error),
        }
    }
}

impl From<cipherlab_files::Error> for Problem {
    fn from(error: cipherlab_files::Error) -> Self {
        use cipherlab_files::Error::*;
        let field = match &error {
            EmptySecret | WrongSecret(_) | NeedsPassword | NeedsKey => Some("secret"),
            NotSealed => Some("file"),
            Write { .. } => Some("out-dir"),
            WrongCall(message) => first_flag(message),
            _ => None,
        };
        Self { field, message: error.to_string() }
    }
}

impl From<cipherlab_transfer::Error> for Problem {
    fn from(error: cipherlab_transfer::Error) -> Self {
        use cipherlab_transfer::Error::*;
        match error {
            Files(error) => error.into(),
            BadAddress(_) | Connect { .. } | Listen { .. } | NotCipherlab => {
                Self::at("address", error)
            }
            Folder { .. } => Self::at("out-dir", error),
            WrongPassphrase | Throttled => Self::at("secret", error),
            _ => Self::new(error),
        }
    }
}

/// The first of a recipe's fields that `message` names as a flag.
fn first_flag(message: &str) -> Option<&'static str> {
    let mut words = message.split(|c: char| c != '-' && !c.is_ascii_lowercase());
    words.find_map(|word| {
        let flag = word.strip_prefix("--")?;
        Settings::FIELDS.into_iter().find(|field| *field == flag)
    })
}
