//! Which of the instruction sets this run uses.

use itertools::Itertools;
use once_cell::sync::Lazy;

use super::cpu::Baseline;
#[cfg(target_arch = "aarch64")]
use super::neon::Neon;
#[cfg(target_arch = "x86_64")]
use super::{avx2::Avx2, avx512::Avx512};

const OVERRIDE_VARIABLE: &str = "CAVALCADE_CPU";

/// One of the compiled versions of the hot code.
#[derive(Clone, Copy, Debug)]
pub enum CodePath {
    Baseline(Baseline),
    #[cfg(target_arch = "x86_64")]
    Avx2(Avx2<false>),
    #[cfg(target_arch = "x86_64")]
    Pext(Avx2<true>),
    #[cfg(target_arch = "x86_64")]
    Avx512(Avx512),
    #[cfg(target_arch = "aarch64")]
    Neon(Neon),
}

static CHOSEN: Lazy<Result<CodePath, String>> = Lazy::new(|| {
    let wanted = std::env::var_os(OVERRIDE_VARIABLE).unwrap_or_default();
    CodePath::named(wanted.to_string_lossy().trim())
});

impl CodePath {
    /// The paths that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        [
            Some(Self::Baseline(Baseline)),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Avx2),
            #[cfg(target_arch = "x86_64")]
            Avx2::detect().map(Self::Pext),
            #[cfg(target_arch = "x86_64")]
            Avx512::detect().map(Self::Avx512),
            #[cfg(target_arch = "aarch64")]
            Some(Self::Neon(Neon)),
        ]
        .into_iter()
        .flatten()
        .collect()
    }

    /// The fastest path, or the one that `CAVALCADE_CPU` names.
    pub fn chosen() -> Self {
        *CHOSEN.as_ref().unwrap_or(&Self::Baseline(Baseline))
    }

    /// What is wrong with `CAVALCADE_CPU`, if anything.
    pub fn override_error() -> Option<&'static str> {
        CHOSEN.as_ref().err().map(String::as_str)
    }

    fn named(name: &str) -> Result<Self, String> {
        let paths = Self::available();
        let matches = |path: &&Self| name.is_empty() || path.name().eq_ignore_ascii_case(name);
        paths.iter().rfind(matches).copied().ok_or_else(|| {
            let names = paths.iter().map(|path| path.name()).join(", ");
            format!("{OVERRIDE_VARIABLE} is '{name}', but this processor runs: {names}")
        })
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Baseline(_) => "baseline",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "x86_64")]
            Self::Pext(_) => "avx2-pext",
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
        }
    }
}

/// Evaluates `$body` with `$cpu` bound to the token of `$path`.
#[doc(hidden)]
#[cfg_attr(feature = "internal", macro_export)]
macro_rules! dispatch_on_code_path {
    ($path:expr, |$cpu:ident| $body:expr) => {
        match $path {
            $crate::platform::CodePath::Baseline($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::platform::CodePath::Avx2($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::platform::CodePath::Pext($cpu) => $body,
            #[cfg(target_arch = "x86_64")]
            $crate::platform::CodePath::Avx512($cpu) => $body,
            #[cfg(target_arch = "aarch64")]
            $crate::platform::CodePath::Neon($cpu) => $body,
        }
    };
}
