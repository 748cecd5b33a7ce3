//! What the benchmark and its workers say to each other: one line of text each way.
//!
//! `docs/worker-protocol.md` is the specification. Both sides of cipherlab use these types; the
//! Java, .NET and Crypto++ workers implement the same lines in their own languages.

mod job;
mod line;
mod public_key;
mod reply;
mod wire;

pub use cipherlab_results::Scheme;
pub use job::{Input, Job, Operation, Tags, Transfer};
pub use line::{Line, Malformed};
pub use public_key::{Algorithm, Step};
pub use reply::{Hello, Sample, Usage};

/// Raised whenever a change would confuse an existing worker.
pub const VERSION: u32 = 1;
