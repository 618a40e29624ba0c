//! The search parameters as options. There are none without the `tune` feature.

use super::Control;

#[cfg(feature = "tune")]
pub fn tunables() -> impl Iterator<Item = (&'static str, Control)> {
    use crate::search::params::TUNABLES;
    use std::sync::atomic::Ordering::Relaxed;

    fn set(_: &mut super::ProtocolEngine, name: &str, value: i64) -> super::Applied {
        for tunable in TUNABLES.iter().filter(|tunable| tunable.name == name) {
            tunable.value.store(value as i32, Relaxed);
        }
        Ok(Vec::new())
    }
    TUNABLES.iter().map(|tunable| {
        let range = tunable.min..=tunable.max;
        (tunable.name, Control::spin(tunable.default, range, set))
    })
}

#[cfg(not(feature = "tune"))]
pub fn tunables() -> impl Iterator<Item = (&'static str, Control)> {
    std::iter::empty()
}

/// The parameters as OpenBench's SPSA input.
pub fn tuning_rows() -> Vec<String> {
    let row = |(name, control)| {
        let Control::Spin {
            default, min, max, ..
        } = control
        else {
            return None;
        };
        let step = ((max - min) as f64 / 20.0).max(0.5);
        Some(format!(
            "{name}, int, {default}, {min}, {max}, {step}, 0.002"
        ))
    };
    tunables().filter_map(row).collect()
}
