//! Events and stops over time.

use std::collections::BTreeMap;

use jiff::Timestamp;
use serde::Serialize;
use tenter_lib::outcome::Status;

use super::figures::percent;
use super::is_stop;

const MAX_BARS: u64 = 96;
/// The lengths of time that one bar may stand for, in minutes.
const WIDTHS: [u64; 8] = [1, 5, 15, 60, 180, 360, 720, DAY];
const DAY: u64 = 24 * 60;

/// Events and stops by minute since the epoch.
#[derive(Default)]
pub struct Minutes(BTreeMap<u64, (u32, u32)>);

#[derive(Serialize)]
pub struct Chart {
    pub first: String,
    pub last: String,
    pub bar_us: u64,
    pub peak: u64,
    pub bars: Vec<Bar>,
}

#[derive(Serialize)]
pub struct Bar {
    pub start: String,
    pub events: u64,
    pub stops: u64,
}

impl Minutes {
    pub fn add(&mut self, time: Timestamp, status: Status) {
        let (events, stops) = self
            .0
            .entry((time.as_second() / 60).try_into().unwrap_or_default())
            .or_default();
        *events += 1;
        *stops += u32::from(is_stop(status));
    }

    pub fn chart(self) -> Option<Chart> {
        let (first, last) = (*self.0.first_key_value()?.0, *self.0.last_key_value()?.0);
        let needed = (last - first).div_ceil(MAX_BARS - 1);
        let width = WIDTHS
            .into_iter()
            .find(|&width| width >= needed)
            .unwrap_or(needed.next_multiple_of(DAY));
        let stamp = |minute: u64| tenter_lib::time::stamp(std::time::Duration::from_mins(minute));
        let bar = |index: u64| {
            let counts = self
                .0
                .range(index * width..(index + 1) * width)
                .map(|(_, counts)| counts);
            Bar {
                start: stamp(index * width),
                events: counts.clone().map(|&(events, _)| u64::from(events)).sum(),
                stops: counts.map(|&(_, stops)| u64::from(stops)).sum(),
            }
        };
        let bars: Vec<Bar> = (first / width..=last / width).map(bar).collect();
        let peak = bars.iter().map(|bar| bar.events).max()?;
        Some(Chart {
            first: stamp(first),
            last: stamp(last),
            bar_us: width * 60_000_000,
            peak,
            bars,
        })
    }
}

impl Chart {
    pub fn height(&self, bar: &Bar) -> f64 {
        percent(bar.events, self.peak)
    }
}

impl Bar {
    pub fn stopped_share(&self) -> f64 {
        percent(self.stops, self.events)
    }
}
