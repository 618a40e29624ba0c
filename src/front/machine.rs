//! What a quoted figure was measured with.

use serde::Serialize;

use super::NAME;
use crate::platform::{CodePath, core_count, processor_name};

#[derive(derive_more::Display, Serialize)]
#[display("{NAME} on {cpu}\nSystem {os}, cores {cores}, {compiler}\nCommit {commit}, network {}", network.as_deref().unwrap_or("none"))]
pub struct Machine {
    version: &'static str,
    commit: &'static str,
    compiler: &'static str,
    os: &'static str,
    cpu: String,
    cores: usize,
    pub code_path: &'static str,
    network: Option<String>,
}

impl Machine {
    /// A network is known by the checksum that ends its file.
    pub fn this(network_file: Option<&[u8]>) -> Self {
        let checksum = network_file.and_then(<[u8]>::last_chunk);
        Self {
            version: env!("CARGO_PKG_VERSION"),
            commit: env!("BUILD_COMMIT"),
            compiler: env!("BUILD_COMPILER"),
            os: std::env::consts::OS,
            cpu: processor_name(),
            cores: core_count(),
            code_path: CodePath::chosen().name(),
            network: checksum.map(|&bytes| format!("{:016x}", u64::from_le_bytes(bytes))),
        }
    }
}
