//! What a file is, as far as that shows without its password.

use serde::Serialize;

use crate::error::Result;
use crate::recipe::{Armor, Survey};
use crate::sealed::{self, Header};
use crate::stream::Source;

/// What is known of a file. A field that does not apply is `None`.
#[derive(Debug, Clone, Default, Serialize)]
pub struct Inspection {
    /// `sealed`, `openssl`, `unknown`, or `other` for what is plainly no recipe's ciphertext.
    pub format: &'static str,
    pub description: String,
    pub bytes: Option<u64>,
    pub armor: Option<&'static str>,
    pub unarmored_bytes: Option<u64>,
    pub version: Option<u8>,
    pub cipher: Option<String>,
    pub key_bits: Option<usize>,
    pub mode: Option<&'static str>,
    pub chunk_size: Option<usize>,
    /// `password` or `key`.
    pub secret: Option<&'static str>,
    pub key_derivation: Option<String>,
    pub salt: Option<String>,
    pub authenticated: Option<bool>,
    /// Conclusions and next steps.
    pub remarks: Vec<String>,
}

impl Inspection {
    pub fn of(source: &mut Source) -> Result<Self> {
        let head = source.peek(Header::LEN)?;
        let inspection = match sealed::is_nearly_sealed(head) {
            true => Self::of_sealed(&Header::parse(head)?),
            false => Self::of_foreign(&Survey::of(source)?),
        };
        Ok(Self { bytes: source.size(), ..inspection })
    }

    fn of_sealed(header: &Header) -> Self {
        let unverified = "Only decrypting shows whether the header and the contents are intact.";
        Self {
            format: "sealed",
            description: "cipherlab's own format".into(),
            version: Some(header.version()),
            cipher: Some(header.suite.cipher().to_string()),
            key_bits: Some(header.suite.cipher().key_bits()),
            mode: Some(header.suite.mode().name()),
            chunk_size: Some(header.chunk_size),
            secret: Some(if header.password.is_some() { "password" } else { "key" }),
            key_derivation: header.password.map(|hashing| format!("argon2id, {}", hashing.cost)),
            authenticated: Some(true),
            remarks: header.suite.warning().into_iter().chain([unverified.into()]).collect(),
            ..Self::default()
        }
    }

    fn of_foreign(survey: &Survey) -> Self {
        let is_armored = survey.armor != Armor::None;
        let common = Self {
            armor: Some(survey.armor.name()),
            unarmored_bytes: survey.len.filter(|_| is_armored),
            ..Self::default()
        };
        let other = survey.other_format.or((survey.len == Some(0)).then_some("an empty file"));
        match (other, &survey.openssl_salt) {
            (Some(format), _) => Self { format: "other", description: format.into(), ..common },
            (_, Some(salt)) => Self {
                format: "openssl",
                description: "a Salted__ header, as OpenSSL's enc command and CryptoJS write"
                    .into(),
                secret: Some("password"),
                salt: Some(hex::encode(salt)),
                authenticated: Some(false),
                remarks: remarks(survey),
                ..common
            },
            _ => Self {
                format: "unknown",
                description: "no known header: raw ciphertext, perhaps after a salt or an IV"
                    .into(),
                remarks: remarks(survey),
                ..common
            },
        }
    }
}

fn remarks(survey: &Survey) -> Vec<String> {
    let sizes: Vec<_> = survey.block_lens.iter().map(u64::to_string).collect();
    let length = survey.len.map(|_| match sizes[..] {
        [] => "The length fits no block size, which suggests CTR, CFB, OFB or GCM, or a file that was cut.".into(),
        _ => format!("The length fits blocks of {} bytes, as in CBC or ECB.", sizes.join(" or ")),
    });
    let repeats = survey
        .has_repeated_blocks
        .then(|| "Blocks repeat, which suggests ECB or no encryption.".into());
    let next =
        "The file names no cipher or key derivation; cipherlab decrypt searches for them.".into();
    length.into_iter().chain(repeats).chain([next]).collect()
}
