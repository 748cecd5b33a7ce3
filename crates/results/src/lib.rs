//! cipherlab's plans, results, statistics and claims as data.
