//! The results, as rows of a Markdown table.

use std::fmt;
use std::time::Duration;

use serde::Serialize;

use super::case::{Budget, EMPTY};

#[derive(Serialize)]
pub struct Times {
    pub median_ms: f64,
    p99_ms: f64,
}

impl Times {
    pub fn of(mut runs: Vec<Duration>) -> Self {
        runs.sort_unstable();
        let at =
            |percent: usize| runs[(runs.len() * percent).div_ceil(100) - 1].as_secs_f64() * 1000.0;
        Self {
            median_ms: at(50),
            p99_ms: at(99),
        }
    }
}

#[derive(Serialize)]
pub struct Row {
    pub name: String,
    pub hook: Times,
    pub yardstick: String,
    pub yardstick_times: Times,
    pub peak_kilobytes: Option<u32>,
    pub file_kilobytes: u32,
    pub budget: Budget,
}

pub fn heading() -> String {
    let titles = "| Median ms | Median ratio | p99 ratio | Peak MB | File KB | Budget | Holds |";
    format!(
        "| {:<44} {titles}\n|---|--:|--:|--:|--:|--:|---|---|",
        "Row"
    )
}

impl Row {
    fn ratio(&self) -> f64 {
        self.hook.median_ms / self.yardstick_times.median_ms
    }

    fn megabytes(&self) -> Option<f64> {
        self.peak_kilobytes
            .map(|kilobytes| f64::from(kilobytes) / 1024.0)
    }

    /// Each limit that was set and could be measured: its text, and whether it holds.
    fn limits(&self) -> Vec<(String, bool)> {
        let slack = self.budget.slack_milliseconds;
        let ratio = (self.hook.median_ms - slack) / self.yardstick_times.median_ms;
        let times = if slack > 0.0 {
            &format!("× + {slack} ms")
        } else {
            "×"
        };
        [
            (self.budget.ratio, Some(ratio), times),
            (self.budget.milliseconds, Some(self.hook.median_ms), " ms"),
            (self.budget.megabytes, self.megabytes(), " MB"),
        ]
        .into_iter()
        .filter_map(|(limit, measured, unit)| {
            Some((format!("{}{unit}", limit?), measured? <= limit?))
        })
        .collect()
    }

    /// `None` for a row with no budget.
    pub fn holds(&self) -> Option<bool> {
        self.limits()
            .into_iter()
            .map(|(_, holds)| holds)
            .reduce(|all, holds| all && holds)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = match self.yardstick.as_str() {
            EMPTY => self.name.clone(),
            other => format!("{} (against {other})", self.name),
        };
        let budget: Vec<_> = self.limits().into_iter().map(|(text, _)| text).collect();
        write!(
            out,
            "| {name:<44} | {:>9.3} | {:>12.2} | {:>9.2} | {:>7} | {:>7} | {} | {} |",
            self.hook.median_ms,
            self.ratio(),
            self.hook.p99_ms / self.yardstick_times.p99_ms,
            self.megabytes()
                .map_or_else(|| "unknown".into(), |megabytes| format!("{megabytes:.1}")),
            self.file_kilobytes,
            budget.join(", "),
            self.holds()
                .map_or("", |holds| if holds { "yes" } else { "NO" }),
        )
    }
}
