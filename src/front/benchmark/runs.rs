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
    /// `run` takes its number from 0, and gives its figures and their speed. It is run at least once.
    pub fn measure<E>(
        count: usize,
        run: impl FnMut(usize) -> Result<(T, u128), E>,
    ) -> Result<Self, E> {
        let mut runs = (0..count.max(1)).map(run).collect::<Result<Vec<_>, _>>()?;
        runs.sort_by_key(|&(_, nps)| nps);
        let nps_samples: Vec<_> = runs.iter().map(|&(_, nps)| nps).collect();
        let range = nps_samples[runs.len() - 1] - nps_samples[0];
        let (median, nps) = runs.swap_remove(runs.len() / 2);
        Ok(Self {
            median,
            nps_samples,
            nps_spread: range as f64 / nps.max(1) as f64,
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
