//! The sets of processor instructions that kernels may use.

use std::sync::OnceLock;

use crate::names::named;
use crate::simd::Cpu;

/// A ceiling on the instructions that kernels may use. Each cipher takes its best kernel under it.
///
/// ```
/// use cipherlab_ciphers::Backend;
///
/// assert!(Backend::best().is_available());
/// assert!(Backend::available().any(|backend| backend == Backend::Portable));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// One block at a time, with table AES. It is the reference, and never chosen automatically.
    Classic,
    /// Plain integer code for any processor, with constant-time AES.
    Portable,
    /// x86-64's 128-bit vectors.
    Sse2,
    /// Adds byte shuffles.
    Ssse3,
    /// Adds SSE4.1, AES-NI and PCLMULQDQ.
    AesNi,
    /// Adds 256-bit vectors and BMI2.
    Avx2,
    /// Adds 256-bit AES and carry-less multiplication.
    Vaes,
    /// Adds 512-bit vectors with VBMI, VBMI2, IFMA and GFNI.
    Avx512,
    /// 64-bit Arm's 128-bit vectors.
    Neon,
    /// Adds Arm's AES and PMULL.
    ArmAes,
}

impl Backend {
    /// Every backend, each after those that it extends.
    pub const ALL: &[Self] = &[
        Self::Classic,
        Self::Portable,
        Self::Sse2,
        Self::Ssse3,
        Self::AesNi,
        Self::Avx2,
        Self::Vaes,
        Self::Avx512,
        Self::Neon,
        Self::ArmAes,
    ];

    /// The name on the command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Classic => "classic",
            Self::Portable => "portable",
            Self::Sse2 => "sse2",
            Self::Ssse3 => "ssse3",
            Self::AesNi => "aesni",
            Self::Avx2 => "avx2",
            Self::Vaes => "vaes",
            Self::Avx512 => "avx512",
            Self::Neon => "neon",
            Self::ArmAes => "arm-aes",
        }
    }

    /// What it uses, in a few words.
    pub fn description(self) -> &'static str {
        match self {
            Self::Classic => "one block at a time, with table AES; never chosen automatically",
            Self::Portable => "plain integer code, with bitsliced AES",
            Self::Sse2 => "x86-64 with 128-bit vectors",
            Self::Ssse3 => "adds byte shuffles",
            Self::AesNi => "adds SSE4.1, AES-NI and PCLMULQDQ",
            Self::Avx2 => "adds 256-bit vectors and BMI2",
            Self::Vaes => "adds 256-bit AES and carry-less multiplication",
            Self::Avx512 => "adds 512-bit vectors with VBMI, VBMI2, IFMA and GFNI",
            Self::Neon => "64-bit Arm with 128-bit vectors",
            Self::ArmAes => "adds Arm's AES and PMULL",
        }
    }

    /// The fastest backend that this processor has.
    pub fn best() -> Self {
        static BEST: OnceLock<Backend> = OnceLock::new();
        *BEST.get_or_init(|| Self::available().last().unwrap_or(Self::Portable))
    }

    /// Whether this processor has it.
    pub fn is_available(self) -> bool {
        Cpu::new(self).is_some()
    }

    /// The backends that this processor has, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::ALL.iter().copied().filter(|backend| backend.is_available())
    }

    /// Whether AES runs on dedicated instructions.
    pub fn has_aes_hardware(self) -> bool {
        self.includes(Self::AesNi) || self.includes(Self::ArmAes)
    }

    /// The next backend down.
    pub(crate) fn extends(self) -> Option<Self> {
        Self::ALL.iter().copied().rfind(|&other| other != self && self.includes(other))
    }

    /// Whether it has every instruction of `other`.
    #[inline(always)]
    pub(crate) fn includes(self, other: Self) -> bool {
        self >= other && (other <= Self::Portable || (self >= Self::Neon) == (other >= Self::Neon))
    }
}

named!(Backend, "backend", &[("scalar", Self::Classic), ("table", Self::Classic)]);
