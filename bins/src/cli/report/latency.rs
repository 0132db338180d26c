//! How long each hook took, as a box plot on a logarithmic axis.

use serde::Serialize;
use tenter_lib::event::EventKind;
use tenter_lib::journal::Record;

use super::figures::{length, logarithmic};

/// Microseconds of every run, in the order of [`EventKind::ALL`].
#[derive(Default)]
pub struct Samples([Vec<u32>; EventKind::ALL.len()]);

#[derive(Serialize)]
pub struct Plot {
    /// The median of all hooks together.
    pub median_us: Option<u64>,
    pub hooks: Vec<Hook>,
    /// The powers of ten at the ends of the axis.
    #[serde(skip)]
    axis: (u32, u32),
}

/// Percentiles by nearest rank, in microseconds.
#[derive(Serialize)]
pub struct Hook {
    pub name: &'static str,
    pub runs: u64,
    pub p1: u64,
    pub p25: u64,
    pub p50: u64,
    pub p75: u64,
    pub p99: u64,
    pub max: u64,
}

impl Samples {
    pub fn add(&mut self, record: &Record) {
        let kind = EventKind::ALL
            .iter()
            .position(|kind| kind.name() == record.event);
        if let Some(index) = kind.filter(|_| record.is_hook()) {
            self.0[index].push(record.us.try_into().unwrap_or(u32::MAX));
        }
    }

    pub fn plot(mut self) -> Plot {
        let kinds = EventKind::ALL.into_iter().zip(&mut self.0);
        let hooks: Vec<Hook> = kinds
            .filter_map(|(kind, samples)| Hook::of(kind, samples))
            .collect();
        let power = |micros: Option<u64>| micros.and_then(u64::checked_ilog10).unwrap_or_default();
        let axis = (
            power(hooks.iter().map(|hook| hook.p1).min()),
            power(hooks.iter().map(|hook| hook.max).max()) + 1,
        );
        Plot {
            median_us: percentile(&mut self.0.concat(), 50),
            hooks,
            axis,
        }
    }
}

fn percentile(samples: &mut [u32], rank: usize) -> Option<u64> {
    let index = (samples.len() * rank).div_ceil(100).checked_sub(1)?;
    Some((*samples.select_nth_unstable(index).1).into())
}

impl Hook {
    fn of(kind: EventKind, samples: &mut [u32]) -> Option<Self> {
        let runs = samples.len() as u64;
        let mut at = |rank| percentile(samples, rank);
        Some(Self {
            name: kind.name(),
            runs,
            p1: at(1)?,
            p25: at(25)?,
            p50: at(50)?,
            p75: at(75)?,
            p99: at(99)?,
            max: at(100)?,
        })
    }
}

impl Plot {
    /// Where the box's marks lie on the axis, as the style sheet's variables.
    pub fn marks(&self, hook: &Hook) -> String {
        let marks = [
            ("p1", hook.p1),
            ("p25", hook.p25),
            ("p50", hook.p50),
            ("p75", hook.p75),
            ("p99", hook.p99),
            ("max", hook.max),
        ];
        marks
            .map(|(name, micros)| format!("--{name}:{:.2}%", logarithmic(micros, self.axis)))
            .join(";")
    }

    pub fn decades(&self) -> u32 {
        self.axis.1 - self.axis.0
    }

    /// The label at the start of each decade.
    pub fn labels(&self) -> impl Iterator<Item = String> {
        let label = |power| {
            if power < 6 {
                length(10_u64.pow(power))
            } else {
                format!("{} s", 10_u64.pow(power - 6))
            }
        };
        (self.axis.0..self.axis.1).map(label)
    }
}
