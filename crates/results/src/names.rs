//! The small closed vocabularies of plans and results, each with its spelling in flags and files.

use std::{fmt, str::FromStr};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A word that is not in the vocabulary that it was meant for.
#[derive(Debug, thiserror::Error)]
#[error("unknown {kind} {word:?}; choose from {choices}")]
pub struct UnknownName {
    kind: &'static str,
    word: String,
    choices: String,
}

macro_rules! vocabulary {
    ($(#[$doc:meta])* $type:ident, $kind:literal { $($(#[$meta:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
        pub enum $type {
            $($(#[$meta])* #[serde(rename = $name)] $variant,)+
        }

        impl $type {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl fmt::Display for $type {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $type {
            type Err = UnknownName;

            fn from_str(word: &str) -> Result<Self, UnknownName> {
                let wanted = word.trim().replace('_', "-");
                let found = Self::ALL.iter().find(|known| known.name().eq_ignore_ascii_case(&wanted));
                found.copied().ok_or_else(|| UnknownName {
                    kind: $kind,
                    word: word.to_owned(),
                    choices: [$($name),+].join(", "),
                })
            }
        }
    };
}

vocabulary! {
    /// What one call does. Figures of different workloads are never comparable.
    #[derive(Default)]
    Workload, "workload" {
        /// One message in memory.
        #[default]
        Memory = "memory",
        /// One key generated, or one key schedule with its first block.
        KeySetup = "key-setup",
        /// One file read, processed and written to another.
        File = "file",
        /// One of many independent messages that are encrypted side by side.
        Streams = "streams",
        /// One file sent over TCP on loopback.
        Transfer = "transfer",
        /// One small frame of a paced real-time stream.
        Packets = "packets",
        /// One message in memory, alone and while all the other chosen ciphers run.
        Together = "together",
        /// One operation of a public-key algorithm.
        PublicKey = "public-key",
    }
}

impl Workload {
    /// The label that goes wherever the workload's figures do.
    pub fn title(self) -> &'static str {
        match self {
            Self::Memory => "In memory",
            Self::KeySetup => "Key set-up",
            Self::File => "File to file",
            Self::Streams => "Many independent streams at once (not single-stream speed)",
            Self::Transfer => "Transfer over loopback TCP",
            Self::Packets => "Real-time packets",
            Self::Together => "All ciphers at once",
            Self::PublicKey => "Public-key operations",
        }
    }

    /// Whether speed is naturally in bytes a second, rather than calls a second.
    pub fn moves_bytes(self) -> bool {
        !matches!(self, Self::KeySetup | Self::PublicKey)
    }
}

vocabulary! {
    /// The direction of a cipher, or another timed operation.
    Operation, "direction" {
        Encrypt = "encrypt",
        Decrypt = "decrypt",
        Keygen = "keygen",
        Sign = "sign",
        Verify = "verify",
        Derive = "derive",
        Encapsulate = "encapsulate",
        Decapsulate = "decapsulate",
    }
}

vocabulary! {
    /// A kind of data that is generated from the run's seed.
    Content, "content" {
        Random = "random",
        Text = "text",
        Audio = "audio",
        Image = "image",
        Video = "video",
    }
}

vocabulary! {
    /// How the transfer workload protects its files.
    #[derive(Default)]
    Scheme, "scheme" {
        /// Authenticated chunks, with any library's cipher and a connection for each file.
        #[default]
        Sealed = "sealed",
        /// PBKDF2-SHA1 and bare CBC, with a connection for each file. Nothing detects tampering.
        Study = "study",
        /// The whole protocol of `cipherlab send`, which runs only our ciphers.
        Send = "send",
    }
}

vocabulary! {
    /// How far a cipher can be trusted, best first.
    Status, "status" {
        Recommended = "recommended",
        Acceptable = "acceptable",
        Weak = "weak",
        Broken = "broken",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_forgive_case_spaces_and_underscores() {
        assert_eq!(" Key_Setup ".parse::<Workload>().unwrap(), Workload::KeySetup);
    }

    #[test]
    fn an_unknown_name_lists_the_choices() {
        let error = "fast".parse::<Scheme>().unwrap_err();
        assert_eq!(error.to_string(), "unknown scheme \"fast\"; choose from sealed, study, send");
    }
}
