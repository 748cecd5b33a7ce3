//! The algorithm of a case: a cipher in a mode, a public-key algorithm, or no cipher at all.

use cipherlab_ciphers::{self as ciphers, Cipher, Mode, Spec};
use cipherlab_common::text::{nearest, printable};
use cipherlab_results::{Operation, Scheme, Security, Selection, Status, Workload};

use super::{defaults, or};
use crate::Error;
use crate::protocol::Algorithm;

/// What is being timed, apart from how.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    Cipher(Cipher, Mode),
    PublicKey(Algorithm),
    /// The baseline of a transfer.
    Plaintext,
}

impl Subject {
    /// Every subject of a selection that exists.
    pub(super) fn all(selection: &Selection) -> Result<Vec<Self>, Error> {
        let modes = selection
            .modes
            .iter()
            .map(|name| name.parse().map_err(|cause| Error::plan("mode", cause)));
        let modes: Vec<Mode> = modes.collect::<Result<_, _>>()?;
        let mut subjects = Vec::new();
        for name in or(&selection.ciphers, &defaults::ciphers(selection)) {
            for subject in Self::named(name, &modes, selection)? {
                if !subjects.contains(&subject) {
                    subjects.push(subject);
                }
            }
        }
        Ok(subjects)
    }

    fn named(name: &str, modes: &[Mode], selection: &Selection) -> Result<Vec<Self>, Error> {
        match selection.workload {
            Workload::PublicKey => return public_key(name),
            Workload::Transfer if name.trim().eq_ignore_ascii_case("none") => {
                return Ok(vec![Self::Plaintext]);
            }
            _ => {}
        }
        let spec: Spec = name.parse().map_err(|cause| Error::plan("cipher", cause))?;
        let mut subjects = Vec::new();
        for cipher in key_sizes(spec, selection)? {
            let modes = match spec.mode() {
                Some(mode) => vec![mode],
                None => or(modes, &defaults::modes(selection, cipher)).to_vec(),
            };
            let fitting = modes.into_iter().filter(|&mode| fits(selection, cipher, mode));
            subjects.extend(fitting.map(|mode| Self::Cipher(cipher, mode)));
        }
        Ok(subjects)
    }

    pub(super) fn name(self) -> String {
        match self {
            Self::Cipher(cipher, _) => cipher.to_string(),
            Self::PublicKey(algorithm) => algorithm.name.to_owned(),
            Self::Plaintext => "none".to_owned(),
        }
    }

    pub(super) fn key_bits(self) -> u32 {
        match self {
            Self::Cipher(cipher, _) => cipher.key_bits() as u32,
            Self::PublicKey(algorithm) => algorithm.bits,
            Self::Plaintext => 0,
        }
    }

    pub(super) fn mode(self) -> Option<Mode> {
        match self {
            Self::Cipher(_, mode) => Some(mode),
            _ => None,
        }
    }

    /// What can be timed of it in `workload`.
    pub(super) fn operations(self, workload: Workload) -> Vec<Operation> {
        match (self, workload) {
            (Self::PublicKey(algorithm), _) => {
                algorithm.steps.iter().filter_map(|step| step.name().parse().ok()).collect()
            }
            (_, Workload::KeySetup) => {
                vec![Operation::Encrypt, Operation::Decrypt, Operation::Keygen]
            }
            (_, Workload::Streams | Workload::Transfer) => vec![Operation::Encrypt],
            _ => vec![Operation::Encrypt, Operation::Decrypt],
        }
    }

    pub fn security(self) -> Option<Security> {
        let (status, reason) = match self {
            Self::Cipher(cipher, _) => {
                let ciphers::Security { status, reason, .. } = cipher.security();
                (status.name().parse().unwrap_or(Status::Weak), reason)
            }
            Self::Plaintext => (Status::Broken, "no encryption at all"),
            Self::PublicKey(_) => return None,
        };
        Some(Security { status, reason: reason.to_owned() })
    }
}

/// A size that a family lacks is left out, but one that contradicts a given name is an error.
fn key_sizes(spec: Spec, selection: &Selection) -> Result<Vec<Cipher>, Error> {
    if selection.key_bits.is_empty() {
        return Ok(vec![spec.cipher()]);
    }
    let sized = || selection.key_bits.iter().map(|&bits| spec.with_key_len(bits as usize / 8));
    let ciphers: Vec<Cipher> = sized().flatten().collect();
    let is_contradicted =
        ciphers.is_empty() && spec.names_key_size() && !selection.ciphers.is_empty();
    match sized().find_map(Result::err) {
        Some(cause) if is_contradicted => Err(Error::plan("key-bits", cause)),
        _ => Ok(ciphers),
    }
}

fn fits(selection: &Selection, cipher: Cipher, mode: Mode) -> bool {
    let suits_workload = match (selection.workload, selection.settings.scheme) {
        (Workload::Streams, _) => matches!(mode, Mode::Cbc | Mode::Cfb | Mode::Ofb),
        (Workload::Transfer, Scheme::Study) => mode == Mode::Cbc,
        _ => true,
    };
    suits_workload && cipher.supports(mode)
}

/// One algorithm, or all of a kind such as `rsa`.
fn public_key(name: &str) -> Result<Vec<Subject>, Error> {
    let wanted = name.trim().to_lowercase().replace('_', "-");
    let is_named = |algorithm: &Algorithm| {
        algorithm
            .name
            .strip_prefix(&wanted)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('-'))
    };
    let found: Vec<Subject> =
        Algorithm::ALL.into_iter().filter(is_named).map(Subject::PublicKey).collect();
    if found.is_empty() {
        let names = Algorithm::ALL.map(|algorithm| algorithm.name);
        let hint =
            nearest(name, names).map(|near| format!(" (did you mean {near}?)")).unwrap_or_default();
        let message = format!(
            "unknown public-key algorithm '{}'{hint}; choose from {}",
            printable(name),
            names.join(", ")
        );
        return Err(Error::plan("cipher", message));
    }
    Ok(found)
}

/// Explains a selection with no subject, by what its first cipher does have.
pub(super) fn none_left(selection: &Selection) -> Error {
    let names = defaults::ciphers(selection);
    let cipher = or(&selection.ciphers, &names).iter().find_map(|name| name.parse::<Spec>().ok());
    let Some(spec) = cipher else {
        return Error::plan("cipher", "nothing matches; see `cipherlab list`");
    };
    let (cipher, family) = (spec.cipher(), spec.cipher().family());
    if key_sizes(spec, selection).is_ok_and(|ciphers| ciphers.is_empty()) {
        let message =
            format!("nothing matches: {} takes keys of {} bits", family.name(), family.key_lens());
        return Error::plan("key-bits", message);
    }
    let modes: Vec<&str> =
        family.modes().filter(|&mode| fits(selection, cipher, mode)).map(Mode::name).collect();
    let modes =
        if modes.is_empty() { "no mode".to_owned() } else { format!("only {}", modes.join(", ")) };
    Error::plan(
        "mode",
        format!("nothing matches: in the {} workload, {cipher} has {modes}", selection.workload),
    )
}
