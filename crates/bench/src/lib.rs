//! Running cipherlab's benchmark plans: providers, workloads and timing.
//!
//! This crate is internal to the `cipherlab` binary, and its interface may change in any release.

pub mod client;
pub mod data;
pub mod protocol;
pub mod worker;
