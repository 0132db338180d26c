//! A time as `--since` and `--until` take it.

use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::Offset;
use tenter_lib::time::{parse_duration, stamp};
use tenter_lib::world::World;

#[derive(Clone, Copy)]
pub enum Moment {
    Ago(Duration),
    At(Duration),
}

impl Moment {
    /// A bare date at the end of a period includes that day.
    pub fn parse(text: &str, is_end: bool) -> Result<Self, String> {
        let text = text.trim();
        let in_utc = || {
            let day = text
                .parse::<Date>()
                .ok()
                .filter(|_| is_end && !text.contains(['T', 't', ' ']));
            let time = day.map_or_else(|| text.parse(), |day| day.tomorrow().map(DateTime::from));
            Offset::UTC.to_timestamp(time?)
        };
        match text.parse::<Timestamp>().or_else(|_| in_utc()) {
            Ok(time) => Ok(Self::At(time.as_duration().try_into().unwrap_or_default())),
            // Without the check for `:`, `14:30` would be read as a duration.
            Err(_) => parse_duration(text).ok().filter(|_| !text.contains(':')).map(Self::Ago).ok_or_else(|| {
                "write a length of time (90s, 2h, 7d), a date (2026-03-01) or a date and time (2026-03-01T14:30)".into()
            }),
        }
    }

    pub fn stamp(self, world: &World) -> String {
        stamp(match self {
            Self::Ago(length) => world.env.now().saturating_sub(length),
            Self::At(time) => time,
        })
    }
}
