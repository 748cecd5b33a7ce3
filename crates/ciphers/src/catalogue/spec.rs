//! Cipher names as cipherlab, OpenSSL, Java and .NET write them.

use std::str::FromStr;

use super::{Cipher, Family, catalogue};
use crate::{Error, Mode, Padding, Result, names};

/// All that a cipher's name says: the cipher, and perhaps its key size, mode and padding.
///
/// ```
/// use cipherlab_ciphers::{Mode, Padding, Spec};
///
/// let java: Spec = "AES/CBC/PKCS5Padding".parse()?;
/// assert_eq!((java.mode(), java.padding()), (Some(Mode::Cbc), Some(Padding::Pkcs7)));
/// assert_eq!(java.with_key_len(32)?.to_string(), "aes-256");
///
/// let openssl: Spec = "aes-128-ctr".parse()?;
/// assert!(openssl.with_key_len(32).is_err());
/// # Ok::<(), cipherlab_ciphers::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Spec {
    cipher: Cipher,
    names_key_size: bool,
    mode: Option<Mode>,
    padding: Option<Padding>,
}

impl Spec {
    /// The cipher, at the family's default key size if the name has none.
    pub fn cipher(self) -> Cipher {
        self.cipher
    }

    /// Whether the name fixes the key size.
    pub fn names_key_size(self) -> bool {
        self.names_key_size
    }

    /// The mode, if the name has one.
    pub fn mode(self) -> Option<Mode> {
        self.mode
    }

    /// The padding, if the name has one.
    pub fn padding(self) -> Option<Padding> {
        self.padding
    }

    /// The cipher with a key of `key_len` bytes. It is an error if the name says otherwise.
    pub fn with_key_len(self, key_len: usize) -> Result<Cipher> {
        if self.names_key_size && key_len != self.cipher.key_len() {
            return Err(Error::KeyMismatch { cipher: self.cipher, mode: None, given: key_len });
        }
        self.cipher.with_key_len(key_len)
    }
}

impl From<Cipher> for Spec {
    fn from(cipher: Cipher) -> Self {
        Self { cipher, names_key_size: true, mode: None, padding: None }
    }
}

impl FromStr for Spec {
    type Err = Error;

    fn from_str(given: &str) -> Result<Self> {
        let unknown =
            || names::unknown("cipher", given, catalogue().iter().map(|f| f.name).collect());
        let text = given.trim().to_lowercase().replace(['_', ' '], "-");
        // Java separates the cipher, mode and padding by slashes; OpenSSL joins the first two by "-".
        let mut parts = text.splitn(3, '/');
        let first = parts.next().unwrap_or_default();
        let (family, implied_len, rest) =
            split_family(first.strip_prefix("id-").unwrap_or(first)).ok_or_else(unknown)?;
        let (size, suffix) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
        if !size.is_empty() && !suffix.is_empty() && !suffix.starts_with('-') {
            return Err(unknown());
        }

        let key_len = match (size, implied_len) {
            ("", _) => implied_len,
            (_, None) => Some(key_len_named(family, size).ok_or_else(unknown)?),
            (_, Some(_)) => return Err(unknown()),
        };
        let cipher = family.cipher(key_len.unwrap_or(family.default_key_len))?;
        let mode = match (suffix, parts.next()) {
            ("", None | Some("none")) => None,
            (mode, None) | ("", Some(mode)) => {
                Some(mode_named(cipher, mode.trim_start_matches('-'))?)
            }
            _ => return Err(unknown()),
        };
        let padding = parts.next().map(str::parse).transpose()?;
        Ok(Self { cipher, names_key_size: key_len.is_some(), mode, padding })
    }
}

/// The family whose longest name or alias starts `text`, the key length that this implies, and the
/// rest of the text.
fn split_family(text: &str) -> Option<(&'static Family, Option<usize>, &str)> {
    let spellings = catalogue().iter().flat_map(|&family| {
        let own = std::iter::once((family.name, None));
        own.chain(family.aliases.iter().copied()).map(move |(name, len)| (family, name, len))
    });
    spellings
        .filter_map(|(family, name, len)| Some((family, len, after_name(text, name)?)))
        .min_by_key(|(_, _, rest)| rest.len())
}

/// What follows `name` in `text`, where hyphens in the name are optional and a word ends after it.
fn after_name<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let rest = name.split('-').try_fold(text, |rest, word| {
        rest.strip_prefix('-')
            .filter(|_| rest.len() < text.len())
            .unwrap_or(rest)
            .strip_prefix(word)
    })?;
    let is_digit = |c: char| c.is_ascii_digit();
    let starts_size = rest.starts_with(is_digit) && !name.ends_with(is_digit);
    (rest.is_empty() || starts_size).then_some(rest).or_else(|| rest.strip_prefix('-'))
}

fn key_len_named(family: &Family, bits: &str) -> Option<usize> {
    let bits: usize = bits.parse().ok()?;
    // Rijndael's number is its block size, and each block size is a family of its own.
    let is_block_size = family.name.starts_with("rijndael");
    (bits.is_multiple_of(8) && !is_block_size).then_some(bits / 8)
}

fn mode_named(cipher: Cipher, name: &str) -> Result<Mode> {
    let block_bits = 8 * cipher.block_len().unwrap_or(0);
    let mode = match names::fold(name) {
        // OpenSSL's stealing mode is CS1 unless it is told otherwise.
        folded if folded == "cbccts" => Mode::CbcCs1,
        folded if folded == format!("cfb{block_bits}") => Mode::Cfb,
        folded if folded == format!("ofb{block_bits}") => Mode::Ofb,
        _ => name.parse()?,
    };
    if cipher.supports(mode) { Ok(mode) } else { Err(Error::UnsupportedMode { cipher, mode }) }
}
