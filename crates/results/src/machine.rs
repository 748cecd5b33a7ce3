//! The facts about a machine that a reader needs to judge or repeat a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The hardware and system that a run was made on.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Machine {
    pub hostname: String,
    /// The processor's model name.
    pub cpu: String,
    pub architecture: String,
    /// The instruction sets that matter to ciphers, such as `avx2` and `vaes`.
    pub features: Vec<String>,
    /// Logical processors that the run could use.
    pub cores: u32,
    pub memory_bytes: u64,
    /// `linux`, `macos`, `windows` and so on.
    pub os: String,
    /// The distribution or release.
    pub os_version: String,
    /// The version of the operating system's kernel.
    #[serde(default)]
    pub kernel: String,
}

impl Machine {
    /// One line, such as "AMD EPYC 9B45, 2 cores, Debian 12".
    pub fn summary(&self) -> String {
        let cores = if self.cores == 1 { "core" } else { "cores" };
        format!("{}, {} {cores}, {}", self.cpu, self.cores, self.os_version)
    }
}
