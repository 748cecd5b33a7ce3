//! The groups of modes that file formats treat alike.

use cipherlab_ciphers::Mode;

pub(crate) fn steals_ciphertext(mode: Mode) -> bool {
    matches!(mode, Mode::CbcCs1 | Mode::CbcCs2 | Mode::CbcCs3)
}

/// Whether each block of ciphertext serves as the next one's IV. A wrong IV then spoils only the
/// first block, and decryption can start anywhere.
pub(crate) fn is_chained(mode: Mode) -> bool {
    matches!(mode, Mode::Cbc | Mode::Cfb | Mode::Cfb8) || steals_ciphertext(mode)
}

/// Whether any program pads in this mode.
pub(crate) fn may_be_padded(mode: Mode) -> bool {
    matches!(mode, Mode::Ecb | Mode::Cbc | Mode::Cfb | Mode::Cfb8 | Mode::Ofb | Mode::Ctr)
}
