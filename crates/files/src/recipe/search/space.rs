//! The recipes that the search knows, narrowed by what the user gave.

use cipherlab_ciphers::{Cipher, Family, Mode, catalogue};

use crate::modes::steals_ciphertext;
use crate::recipe::kdf::Derivation;
use crate::recipe::layout::Slot;
use crate::recipe::sample::Sample;
use crate::recipe::{Digest, Kdf, Layout, Settings};

/// Groups of key derivations, by rising cost.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Effort {
    /// Not iterated.
    Direct,
    /// Programs' default iteration counts, or the count that the user gave.
    Usual,
    Unusual,
    Heavy,
    Heaviest,
}

const UNUSUAL_COUNTS: &[u32] = &[
    1, 2, 3, 5, 10, 16, 19, 20, 50, 100, 128, 200, 250, 256, 300, 500, 512, 1024, 1500, 2000, 2048,
    2500, 3000, 4000, 4096, 5000, 8000, 8192,
];
const HEAVY_COUNTS: &[u32] = &[
    12_000, 12_345, 15_000, 16_384, 20_000, 25_000, 30_000, 32_768, 40_000, 50_000, 60_000, 64_000,
    65_536, 100_000,
];
const HEAVIEST_COUNTS: &[u32] = &[
    120_000, 150_000, 200_000, 210_000, 250_000, 260_000, 300_000, 310_000, 390_000, 480_000,
    500_000, 600_000, 1_000_000,
];

/// The families that the costlier derivations are tried with: OpenSSL's, and .NET's wide Rijndael.
const COMMON_FAMILIES: [&str; 11] = [
    "aes",
    "des",
    "3des",
    "rc2",
    "blowfish",
    "cast-128",
    "idea",
    "camellia",
    "sm4",
    "chacha20",
    "rijndael-256",
];

/// Where several give the same output, the first is reported.
const MODES: [Mode; 11] = [
    Mode::Ecb,
    Mode::Cbc,
    Mode::Gcm,
    Mode::Ctr,
    Mode::Cfb,
    Mode::Cfb8,
    Mode::Ofb,
    Mode::CbcCs3,
    Mode::CbcCs1,
    Mode::Stream,
    Mode::Poly1305,
];

const OPENSSL_LAYOUTS: &[&str] = &["Salted__ salt:8 ciphertext", "Salted__ salt:16 ciphertext"];
const SALTS: &[&str] = &["", "salt:8", "salt:16", "salt:32"];
const AFTER_SALT: &[&str] = &[
    "ciphertext",
    "iv ciphertext",
    "ciphertext tag:16",
    "iv:12 ciphertext tag:16",
    "iv:16 ciphertext tag:16",
    "iv:12 tag:16 ciphertext",
    "iv:16 tag:16 ciphertext",
];
const OTHER_LAYOUTS: &[&str] = &[
    "iv:16 salt:16 ciphertext",
    "iv:12 salt:16 ciphertext tag:16",
    "salt:64 iv:16 tag:16 ciphertext",
];

/// The layouts that `sample` may have, grouped by the salt that they give.
pub(super) fn layouts_by_salt(settings: &Settings, sample: &Sample) -> Vec<(Vec<u8>, Vec<Layout>)> {
    let parse = |text: &str| text.parse::<Layout>().expect("the layouts listed here are valid");
    let layouts: Vec<_> = match &settings.layout {
        Some(layout) => {
            vec![layout.clone().sized(Slot::Salt, settings.salt.as_ref().map_or(8, Vec::len))]
        }
        None if sample.is_openssl() => OPENSSL_LAYOUTS.iter().copied().map(parse).collect(),
        None => {
            let combined = SALTS
                .iter()
                .flat_map(|salt| AFTER_SALT.iter().map(move |rest| format!("{salt} {rest}")));
            combined
                .map(|text| parse(&text))
                .chain(OTHER_LAYOUTS.iter().copied().map(parse))
                .collect()
        }
    };
    let mut groups: Vec<(Vec<u8>, Vec<Layout>)> = Vec::new();
    for layout in layouts {
        // An IV of no stated size before the salt is most likely AES's.
        let placed = layout.clone().sized(Slot::Iv, settings.iv.as_ref().map_or(16, Vec::len));
        let salt = match placed.read(Slot::Salt, sample.ends()) {
            None if layout.has(Slot::Salt) => continue,
            found => settings.salt.as_deref().or(found).unwrap_or_default(),
        };
        match groups.iter_mut().find(|(known, _)| known == salt) {
            Some((_, group)) => group.push(layout),
            None => groups.push((salt.into(), vec![layout])),
        }
    }
    groups
}

/// The key derivations of one effort for this salt, each with its iteration counts.
pub(super) fn derivations(
    settings: &Settings,
    effort: Effort,
    salt: &[u8],
    is_openssl: bool,
) -> Vec<(Derivation, Vec<u32>)> {
    let is_possible = |kdf: Kdf| match (settings.kdf, kdf) {
        (Some(given), _) => given == kdf,
        (_, Kdf::Pad) => salt.is_empty() && settings.digest.is_none(),
        _ if settings.fill.is_some() => false,
        (_, Kdf::Hash | Kdf::HashHex) => salt.is_empty(),
        (_, Kdf::Pbkdf1) => !is_openssl && (salt.len() == 8 || settings.salt.is_some()),
        (_, Kdf::PasswordDeriveBytes) => !is_openssl,
        (_, Kdf::None) => false,
        (_, Kdf::EvpBytesToKey | Kdf::Pbkdf2) => true,
    };
    let mut derivations = Vec::new();
    for kdf in Kdf::ALL.iter().copied().filter(|&kdf| is_possible(kdf)) {
        let counts = counts(kdf, effort, settings.iterations);
        let digests =
            settings.digest.map_or_else(|| digests(kdf, effort, is_openssl), |digest| vec![digest]);
        let fills = settings
            .fill
            .map_or(if kdf == Kdf::Pad { vec![0, b'0', b' '] } else { vec![0] }, |fill| vec![fill]);
        for (digest, fill) in
            digests.into_iter().flat_map(|digest| fills.iter().map(move |&fill| (digest, fill)))
        {
            derivations.push((Derivation { kdf, digest, iterations: 1, fill }, counts.clone()));
        }
    }
    derivations.retain(|(_, counts)| !counts.is_empty());
    derivations
}

fn counts(kdf: Kdf, effort: Effort, given: Option<u32>) -> Vec<u32> {
    let is_direct = !kdf.is_salted() || kdf == Kdf::EvpBytesToKey;
    match (given, effort) {
        (Some(count), Effort::Direct) if is_direct && (count == 1 || kdf.is_salted()) => {
            vec![count]
        }
        (None, Effort::Direct) if is_direct => vec![1],
        _ if is_direct => Vec::new(),
        (Some(count), Effort::Usual) => vec![count],
        (None, Effort::Usual) if kdf == Kdf::PasswordDeriveBytes => vec![100, 1000],
        (None, Effort::Usual) => vec![1000, 10_000],
        (None, Effort::Unusual) => UNUSUAL_COUNTS.into(),
        (None, Effort::Heavy) if kdf == Kdf::Pbkdf2 => HEAVY_COUNTS.into(),
        (None, Effort::Heaviest) if kdf == Kdf::Pbkdf2 => HEAVIEST_COUNTS.into(),
        _ => Vec::new(),
    }
}

fn digests(kdf: Kdf, effort: Effort, is_openssl: bool) -> Vec<Digest> {
    use Digest::*;
    match kdf {
        Kdf::None | Kdf::Pad => vec![Sha256],
        Kdf::Pbkdf1 => vec![Md5, Sha1],
        Kdf::PasswordDeriveBytes if effort == Effort::Usual => vec![Sha1, Md5, Sha256],
        Kdf::PasswordDeriveBytes => vec![Sha1],
        _ if effort == Effort::Direct || (is_openssl && effort <= Effort::Unusual) => {
            Digest::ALL.into()
        }
        _ if effort == Effort::Heaviest => vec![Sha256, Sha512],
        _ => vec![Sha256, Sha512, Sha1],
    }
}

/// The ciphers for a key of `key_len` bytes, or for a key from a password. `extra_lens` are key
/// lengths to try besides the usual ones.
pub(super) fn ciphers(
    settings: &Settings,
    key_len: Option<usize>,
    extra_lens: &[usize],
    effort: Effort,
) -> Vec<Cipher> {
    let families: Vec<&'static Family> = match settings.cipher {
        Some(spec) => vec![spec.cipher().family()],
        None => {
            let is_tried = |family: &&Family| {
                effort <= Effort::Usual || COMMON_FAMILIES.contains(&family.name())
            };
            catalogue().iter().copied().filter(is_tried).collect()
        }
    };
    let halves = if settings.mode == Some(Mode::Xts) { 2 } else { 1 };
    let named_len =
        settings.cipher.filter(|spec| spec.names_key_size()).map(|spec| spec.cipher().key_len());
    let fixed_len =
        key_len.map(|len| len / halves).or(settings.key_bits.map(|bits| bits / 8)).or(named_len);
    let mut ciphers = Vec::new();
    for family in families {
        let usual: &[usize] = match family.name() {
            "des" => &[8],
            "rc2" => &[16, 8, 5],
            "blowfish" if effort > Effort::Usual => &[16],
            _ => &[32, 16, 24],
        };
        let lens = fixed_len.map_or_else(|| [usual, extra_lens].concat(), |len| vec![len]);
        for cipher in lens.into_iter().filter_map(|len| family.cipher(len).ok()) {
            let effective = match settings.effective_bits {
                Some(bits) => vec![bits],
                None => vec![cipher.key_bits() as u16, 1024, 128, 64, 40],
            };
            let variants =
                effective.into_iter().filter_map(|bits| cipher.with_effective_bits(bits).ok());
            let plain = settings.effective_bits.is_none().then_some(cipher);
            let most = if key_len.is_some() { usize::MAX } else { 2 };
            for cipher in plain.into_iter().chain(variants.take(most)) {
                let is_aes_again = settings.cipher.is_none()
                    && family.name() == "rijndael-128"
                    && cipher.key_len() % 8 == 0;
                if !is_aes_again && !ciphers.contains(&cipher) {
                    ciphers.push(cipher);
                }
            }
        }
    }
    ciphers
}

pub(super) fn modes(settings: &Settings, cipher: Cipher, sample: &Sample) -> Vec<Mode> {
    // Only the end tells stealing from CBC, and OpenSSL's command does not steal.
    let may_steal = sample.len.is_some() && !sample.is_openssl();
    let usual = MODES.into_iter().filter(|&mode| may_steal || !steals_ciphertext(mode));
    let modes = settings.mode.map_or_else(|| usual.collect(), |mode| vec![mode]);
    modes.into_iter().filter(|&mode| cipher.supports(mode)).collect()
}
