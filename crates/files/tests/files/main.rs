//! Tests of `cipherlab-files` through its public interface.

mod batch;
mod recipes;
mod sealed;
mod sealed_compatibility;
