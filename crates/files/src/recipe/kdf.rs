//! How other programs turn a password into a key and an IV.
//!
//! PBKDF1 and PBKDF2 are written out here because the search needs what no library offers: one run
//! to the highest iteration count that yields the keys of all lower counts, and that can be stopped.

use hmac::Hmac;
use hmac::digest::{self, KeyInit, Mac};
use zeroize::Zeroizing;

use super::choice::choice;

pub(super) type Bytes = Zeroizing<Vec<u8>>;
/// Asked now and then during a long derivation.
pub(super) type ShouldStop<'a> = &'a (dyn Fn() -> bool + Sync);

const ROUNDS_BETWEEN_CHECKS: u32 = 1 << 14;

choice! {
    /// A key derivation function.
    "key derivation": Kdf {
        /// The key is given.
        None = "none",
        /// OpenSSL's `EVP_BytesToKey`.
        EvpBytesToKey = "evp-bytestokey" | "evp" | "evpkdf",
        /// RFC 8018, section 5.2, with HMAC.
        Pbkdf2 = "pbkdf2" | "rfc2898derivebytes",
        /// RFC 8018, section 5.1.
        Pbkdf1 = "pbkdf1",
        /// .NET's extension of PBKDF1.
        PasswordDeriveBytes = "passwordderivebytes",
        /// The password itself, cut or filled to length.
        Pad = "pad",
        /// The password's digest.
        Hash = "hash",
        /// The password's digest as lower-case hex characters.
        HashHex = "hash-hex",
    }
}

choice! {
    /// The hash function inside a key derivation.
    "digest": Digest {
        Md5 = "md5",
        Sha1 = "sha1",
        Sha224 = "sha224",
        Sha256 = "sha256",
        Sha384 = "sha384",
        Sha512 = "sha512",
    }
}

/// Evaluates `$body` with `$hash` naming the type of `$digest`.
macro_rules! with_hash {
    ($digest:expr, $hash:ident => $body:expr) => {
        with_hash!($digest, $hash => $body; Md5 md5::Md5, Sha1 sha1::Sha1, Sha224 sha2::Sha224,
            Sha256 sha2::Sha256, Sha384 sha2::Sha384, Sha512 sha2::Sha512)
    };
    ($digest:expr, $hash:ident => $body:expr; $($variant:ident $type:ty),+) => {
        match $digest {
            $(Digest::$variant => {
                type $hash = $type;
                $body
            })+
        }
    };
}

impl Kdf {
    /// Whether it takes a salt and an iteration count.
    pub(super) fn is_salted(self) -> bool {
        matches!(
            self,
            Self::EvpBytesToKey | Self::Pbkdf2 | Self::Pbkdf1 | Self::PasswordDeriveBytes
        )
    }

    pub(super) fn has_digest(self) -> bool {
        !matches!(self, Self::None | Self::Pad)
    }
}

/// A key derivation with all its parameters. Those that it does not use keep their defaults.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Derivation {
    pub kdf: Kdf,
    pub digest: Digest,
    pub iterations: u32,
    pub fill: u8,
}

impl Derivation {
    /// The defaults of the program that `kdf` is best known from.
    pub fn usual(kdf: Kdf) -> Self {
        let (digest, iterations) = match kdf {
            Kdf::Pbkdf2 => (Digest::Sha256, 10_000),
            Kdf::Pbkdf1 => (Digest::Md5, 1000),
            Kdf::PasswordDeriveBytes => (Digest::Sha1, 100),
            Kdf::HashHex => (Digest::Md5, 1),
            Kdf::None | Kdf::EvpBytesToKey | Kdf::Pad | Kdf::Hash => (Digest::Sha256, 1),
        };
        Self { kdf, digest, iterations, fill: 0 }
    }

    fn digest_len(self) -> usize {
        with_hash!(self.digest, H => <H as digest::Digest>::output_size())
    }

    /// The most bytes that it yields, if it has a limit.
    pub fn capacity(self) -> Option<usize> {
        match self.kdf {
            Kdf::Pbkdf1 | Kdf::Hash => Some(self.digest_len()),
            Kdf::HashHex => Some(2 * self.digest_len()),
            _ => None,
        }
    }

    /// Its output after each of `counts` iterations, which ascend: enough for `len` bytes of key and
    /// IV, capacity allowing. `None` if it was stopped.
    pub fn outputs(self, counts: &[u32], input: Input, len: usize) -> Option<Vec<Bytes>> {
        let Input { password, salt, should_stop } = input;
        let once = |bytes: Vec<u8>| Some(vec![Zeroizing::new(bytes)]);
        with_hash!(self.digest, H => match self.kdf {
            Kdf::None => once(password.into()),
            Kdf::Pad => once(password.iter().copied().chain(std::iter::repeat(self.fill)).take(len).collect()),
            Kdf::Hash => hash_chain::<H>(&[password], &[1], should_stop),
            Kdf::HashHex => once(hex::encode(<H as digest::Digest>::digest(password)).into_bytes()),
            Kdf::Pbkdf1 => hash_chain::<H>(&[password, salt], counts, should_stop),
            Kdf::Pbkdf2 => pbkdf2::<Hmac<H>>(input, counts, len),
            Kdf::EvpBytesToKey => counts.iter().map(|&count| bytes_to_key::<H>(input, count, len)).collect(),
            Kdf::PasswordDeriveBytes => password_derive_bytes::<H>(input, counts, len),
        })
    }

    /// The IV that goes with the first `key_len` bytes of `output`, if there is enough of it.
    pub fn iv(self, output: &[u8], key_len: usize, iv_len: usize) -> Option<Vec<u8>> {
        let start = if self.kdf == Kdf::Pad { 0 } else { key_len };
        let mut iv = output.get(start..start + iv_len)?.to_vec();
        if self.kdf == Kdf::PasswordDeriveBytes {
            // .NET's second GetBytes call mistakes the count of leftover bytes for their offset.
            let leftover = key_len.next_multiple_of(self.digest_len()) - key_len;
            if leftover < iv_len {
                iv[..leftover].copy_from_slice(output.get(leftover..2 * leftover)?);
            }
        }
        Some(iv)
    }
}

#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub password: &'a [u8],
    pub salt: &'a [u8],
    pub should_stop: ShouldStop<'a>,
}

/// Applies `step` to a `state` that stands after one round, and copies it after each of `counts`.
fn iterate<S>(
    mut state: S,
    counts: &[u32],
    should_stop: ShouldStop,
    step: impl Fn(&mut S),
    output: impl Fn(&S) -> &[u8],
) -> Option<Vec<Bytes>> {
    let mut rounds = 1;
    let at_count = |&count| {
        while rounds < count {
            if rounds % ROUNDS_BETWEEN_CHECKS == 0 && should_stop() {
                return None;
            }
            step(&mut state);
            rounds += 1;
        }
        Some(Zeroizing::new(output(&state).to_vec()))
    };
    counts.iter().map(at_count).collect()
}

fn hash_chain<H: digest::Digest>(
    parts: &[&[u8]],
    counts: &[u32],
    stop: ShouldStop,
) -> Option<Vec<Bytes>> {
    let first = parts.iter().fold(H::new(), H::chain_update).finalize();
    iterate(first, counts, stop, |hash| *hash = H::digest(&*hash), |hash| hash)
}

fn bytes_to_key<H: digest::Digest>(input: Input, count: u32, len: usize) -> Option<Bytes> {
    let mut output = Zeroizing::new(Vec::with_capacity(len + 64));
    let mut block = Bytes::default();
    while output.len() < len {
        block =
            hash_chain::<H>(&[&block, input.password, input.salt], &[count], input.should_stop)?
                .pop()?;
        output.extend_from_slice(&block);
    }
    Some(output)
}

fn pbkdf2<M: Mac + KeyInit + Clone>(
    input: Input,
    counts: &[u32],
    len: usize,
) -> Option<Vec<Bytes>> {
    let keyed = <M as Mac>::new_from_slice(input.password).expect("HMAC takes a key of any length");
    let mut outputs: Vec<_> =
        counts.iter().map(|_| Zeroizing::new(Vec::with_capacity(len + 64))).collect();
    for index in 1..=len.div_ceil(M::output_size()) as u32 {
        let first = keyed
            .clone()
            .chain_update(input.salt)
            .chain_update(index.to_be_bytes())
            .finalize()
            .into_bytes();
        let step = |(link, sum): &mut (digest::Output<M>, digest::Output<M>)| {
            *link = keyed.clone().chain_update(&*link).finalize().into_bytes();
            sum.iter_mut().zip(link.iter()).for_each(|(sum, link)| *sum ^= link);
        };
        let blocks =
            iterate((first.clone(), first), counts, input.should_stop, step, |(_, sum)| sum)?;
        outputs.iter_mut().zip(blocks).for_each(|(output, block)| output.extend_from_slice(&block));
    }
    Some(outputs)
}

fn password_derive_bytes<H: digest::Digest>(
    input: Input,
    counts: &[u32],
    len: usize,
) -> Option<Vec<Bytes>> {
    let before_last: Vec<_> = counts.iter().map(|count| count - 1).collect();
    let bases = hash_chain::<H>(&[input.password, input.salt], &before_last, input.should_stop)?;
    // Twice the length, because the IV may come from the wrong place.
    let blocks = (2 * len).div_ceil(<H as digest::Digest>::output_size());
    let extend = |base: &Bytes| {
        let prefixes =
            (0..blocks).map(|index| if index == 0 { String::new() } else { index.to_string() });
        let hashes =
            prefixes.flat_map(|prefix| H::new_with_prefix(prefix).chain_update(base).finalize());
        Zeroizing::new(hashes.collect())
    };
    Some(bases.iter().map(extend).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const INPUT: Input = Input { password: b"password", salt: b"salt", should_stop: &|| false };

    #[test]
    fn one_run_of_pbkdf2_gives_every_count_of_rfc_6070() {
        let derivation = Derivation { digest: Digest::Sha1, ..Derivation::usual(Kdf::Pbkdf2) };
        let outputs = derivation.outputs(&[1, 2, 4096], INPUT, 20).unwrap();
        assert_eq!(
            outputs.iter().map(hex::encode).collect::<Vec<_>>(),
            [
                "0c60c80f961f0e71f3a9b524af6012062fe037a6",
                "ea6c014dc72d6f8ccd1ed92ace1d41f0d8de8957",
                "4b007901b765489abead49d926f721d065a429c1"
            ]
        );
    }

    #[test]
    fn pbkdf2_agrees_with_another_implementation_over_several_blocks() {
        let mut expected = [0; 100];
        pbkdf2::pbkdf2_hmac::<sha2::Sha256>(INPUT.password, INPUT.salt, 7, &mut expected);
        assert_eq!(
            Derivation::usual(Kdf::Pbkdf2).outputs(&[3, 7], INPUT, 100).unwrap()[1][..100],
            expected
        );
    }

    #[test]
    fn a_long_derivation_can_be_stopped() {
        let input = Input { should_stop: &|| true, ..INPUT };
        for &kdf in Kdf::ALL.iter().filter(|kdf| kdf.is_salted()) {
            assert!(Derivation::usual(kdf).outputs(&[u32::MAX], input, 48).is_none(), "{kdf}");
        }
    }
}
