//! What a quoted figure was measured with.

use std::fmt;

use serde::Serialize;

use super::NAME;
use crate::platform::{CodePath, processor_name};

#[derive(Serialize)]
pub struct Machine {
    version: &'static str,
    cpu: String,
    pub code_path: &'static str,
}

impl Machine {
    pub fn this() -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            cpu: processor_name(),
            code_path: CodePath::chosen().name(),
        }
    }
}

impl fmt::Display for Machine {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{NAME} on {}", self.cpu)
    }
}
