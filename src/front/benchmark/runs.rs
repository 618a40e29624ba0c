//! `--runs`: a measurement made several times.

use serde::Serialize;

#[derive(Serialize)]
pub struct Runs<T> {
    /// The run with the median speed.
    #[serde(flatten)]
    pub median: T,
    /// Every run's speed, slowest first.
    nps_samples: Vec<u128>,
    /// The range of those, as a share of their median.
    nps_spread: f64,
}

impl<T> Runs<T> {
    /// `run` takes its number from 0. It is run at least once.
    pub fn measure<E>(
        count: usize,
        run: impl FnMut(usize) -> Result<T, E>,
        nps_of: fn(&T) -> u128,
    ) -> Result<Self, E> {
        let mut runs = (0..count.max(1)).map(run).collect::<Result<Vec<_>, _>>()?;
        runs.sort_by_key(nps_of);
        let nps_samples: Vec<_> = runs.iter().map(nps_of).collect();
        let range = nps_samples[runs.len() - 1] - nps_samples[0];
        let median = runs.swap_remove(runs.len() / 2);
        Ok(Self {
            nps_spread: range as f64 / nps_of(&median).max(1) as f64,
            median,
            nps_samples,
        })
    }

    /// A single run has none.
    pub fn spread(&self) -> Option<String> {
        (self.nps_samples.len() > 1).then(|| format!("(spread {:.1}%)", 100.0 * self.nps_spread))
    }

    pub fn summary(&self) -> Option<String> {
        let (count, spread) = (self.nps_samples.len(), self.spread()?);
        let nps = self.nps_samples[count / 2];
        Some(format!("Median of {count} runs: {nps} nps {spread}"))
    }
}
