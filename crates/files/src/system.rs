//! What the operating system provides: cores and random bytes.

use std::io;
use std::num::NonZero;
use std::sync::OnceLock;

/// The number of threads that this process can run at once.
pub fn cores() -> usize {
    // Asking costs several system calls, which would show in a batch of small files.
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}

pub fn fill_randomly(bytes: &mut [u8]) -> io::Result<()> {
    getrandom::fill(bytes)
        .map_err(|cause| io::Error::other(format!("the system gave no random bytes: {cause}")))
}

pub(crate) fn random<const N: usize>() -> io::Result<[u8; N]> {
    let mut bytes = [0; N];
    fill_randomly(&mut bytes).map(|()| bytes)
}
