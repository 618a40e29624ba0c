//! Time controls, and times as people and PGN write them.

use std::str::FromStr;
use std::time::Duration;

/// No time on a clock is longer, which keeps sums of them from overflowing.
const LONGEST: Duration = Duration::from_secs(1000 * 3600);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TimeControl {
    pub base: Duration,
    pub increment: Duration,
}

impl TimeControl {
    /// `300+3`, in seconds, as in a `TimeControl` tag.
    pub fn from_tag(text: &str) -> Option<Self> {
        Self::read(text, 1.0)
    }

    pub fn to_tag(self) -> String {
        let [base, increment] = [self.base, self.increment].map(|time| time.as_secs_f64());
        format!("{base}+{increment}")
    }

    fn read(text: &str, seconds_in_unit: f64) -> Option<Self> {
        let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
        Some(Self {
            base: duration(base, seconds_in_unit).filter(|base| !base.is_zero())?,
            increment: duration(increment, 1.0)?,
        })
    }
}

/// `5+3`: minutes, and seconds gained with each move.
impl FromStr for TimeControl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::read(text, 60.0).ok_or(
            "expected minutes above zero, and seconds added for each move, as in 5+3; \
             at most 1000 hours of each",
        )
    }
}

fn duration(number: &str, seconds_in_unit: f64) -> Option<Duration> {
    let seconds = number.trim().parse::<f64>().ok()? * seconds_in_unit;
    let time = Duration::try_from_secs_f64(seconds).ok()?;
    (time <= LONGEST).then_some(time)
}

/// As a clock's face shows it: with tenths only when they matter.
pub fn face(time: Duration) -> String {
    match time.as_secs() {
        seconds @ ..20 => format!("0:{seconds:02}.{}", time.subsec_millis() / 100),
        seconds @ ..3600 => format!("{}:{:02}", seconds / 60, seconds % 60),
        _ => hours_minutes_seconds(time),
    }
}

fn hours_minutes_seconds(time: Duration) -> String {
    let (minutes, seconds) = (time.as_secs() / 60, time.as_secs() % 60);
    format!("{}:{:02}:{seconds:02}", minutes / 60, minutes % 60)
}

pub fn to_comment(time: Duration) -> String {
    let tenths = time.subsec_millis() / 100;
    format!("[%clk {}.{tenths}]", hours_minutes_seconds(time))
}

pub fn from_comment(comment: &str) -> Option<Duration> {
    let (reading, _) = comment.split_once("[%clk")?.1.split_once(']')?;
    let mut fields = reading.rsplitn(3, ':').zip([1.0, 60.0, 3600.0]);
    fields.try_fold(Duration::ZERO, |sum, (field, unit)| {
        Some(sum + duration(field, unit)?)
    })
}
