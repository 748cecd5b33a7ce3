//! Running cipherlab's benchmark plans: providers, workloads and timing.
