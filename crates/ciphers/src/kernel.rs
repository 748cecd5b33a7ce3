//! How a piece of code describes itself to users.

/// The code that does the work for one cipher, mode, direction and backend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Kernel {
    /// The technique and the instruction set, such as `bitsliced-avx2`. It is for people to read,
    /// and changes when a kernel does.
    pub name: &'static str,
    /// Whether no branch or address depends on the key or the data, for any length of message and
    /// in key set-up too.
    pub constant_time: bool,
}

impl Kernel {
    pub(crate) const fn constant_time(name: &'static str) -> Self {
        Self { name, constant_time: true }
    }

    pub(crate) const fn variable_time(name: &'static str) -> Self {
        Self { name, constant_time: false }
    }
}

/// How an instruction set is spelt in a kernel's name.
macro_rules! isa_name {
    (avx2_aesni) => {
        "avx2"
    };
    (arm_aes) => {
        "arm-aes"
    };
    ($isa:ident) => {
        stringify!($isa)
    };
}
pub(crate) use isa_name;
