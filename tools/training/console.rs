//! How both tools tell of their progress and their failures.

use std::error::Error;
use std::fmt::Display;
use std::io::{Write, stdout};
use std::path::Path;
use std::process::ExitCode;

pub type Fallible<T = ()> = Result<T, Box<dyn Error>>;

/// The work matters more than its report, so a closed pipe does not stop it.
pub fn report(line: String) {
    let _ = writeln!(stdout(), "{line}");
}

pub fn about<E: Display>(path: &Path) -> impl Fn(E) -> String {
    move |cause| format!("{}: {cause}", path.display())
}

pub fn exit_code(outcome: Fallible) -> ExitCode {
    if let Err(cause) = outcome {
        eprintln!("error: {cause}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}
