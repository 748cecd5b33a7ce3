//! Enums whose values users name in flags and recipe files.

use cipherlab_common::text::{nearest, printable};

/// Declares an enum with `ALL`, `name`, `Display` and a forgiving `FromStr`.
macro_rules! choice {
    ($(#[$doc:meta])* $kind:literal: $name:ident {
        $($(#[$variant_doc:meta])* $variant:ident = $text:literal $(| $alias:literal)*,)+
    }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq)]
        pub enum $name {
            $($(#[$variant_doc])* $variant,)+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $text,)+
                }
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                f.pad(self.name())
            }
        }

        impl std::str::FromStr for $name {
            type Err = String;

            fn from_str(given: &str) -> Result<Self, String> {
                use $crate::recipe::choice::{is_same_name, unknown};
                $(if [$text $(, $alias)*].iter().any(|name| is_same_name(name, given)) {
                    return Ok(Self::$variant);
                })+
                let names: Vec<_> = Self::ALL.iter().map(|value| value.name()).collect();
                Err(unknown($kind, given, &names))
            }
        }
    };
}
pub(super) use choice;

/// Whether two names differ only in case, spaces, hyphens and underscores.
pub(super) fn is_same_name(one: &str, other: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        name.chars()
            .filter(|&c| !c.is_whitespace() && c != '-' && c != '_')
            .map(|c| c.to_ascii_lowercase())
    }
    letters(one).eq(letters(other))
}

pub(super) fn unknown(kind: &str, given: &str, known: &[&str]) -> String {
    let advice = match nearest(given, known.iter().copied()) {
        Some(near) => format!("did you mean {near}?"),
        None => format!("use one of {}", known.join(", ")),
    };
    format!("unknown {kind} '{}'; {advice}", printable(given))
}
