//! The `[recovery]` table.

use std::time::Duration;

use serde::Deserialize;

use super::Section;

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct RecoverySettings {
    enabled: Option<bool>,
    budget_tokens: Option<Within<300, 100_000>>,
    keep_days: Option<Within<1, 30>>,
    warn_at_percent: Option<Within<0, 100>>,
}

impl RecoverySettings {
    pub fn enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub(crate) fn budget_tokens(&self) -> usize {
        self.budget_tokens.map_or(2_000, |tokens| tokens.0 as usize)
    }

    /// How long a checkpoint is offered.
    pub(crate) fn lifetime(&self) -> Duration {
        Duration::from_hours(24 * self.keep_days.map_or(14, |days| days.0.into()))
    }

    /// `None` when the warning is off.
    pub(crate) fn warn_at_percent(&self) -> Option<u64> {
        Some(self.warn_at_percent.map_or(80, |percent| percent.0.into()))
            .filter(|&percent| percent > 0)
    }
}

impl Section for RecoverySettings {
    fn needing_trust(&self, _: &Self) -> Vec<String> {
        Vec::new()
    }

    /// A project cannot make Tenter store what the user chose not to, nor for longer.
    fn with_project(self, project: Self, _: bool) -> Self {
        Self {
            enabled: Some(self.enabled() && project.enabled()),
            budget_tokens: project.budget_tokens.or(self.budget_tokens),
            keep_days: self.keep_days.into_iter().chain(project.keep_days).min(),
            warn_at_percent: project.warn_at_percent.or(self.warn_at_percent),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "i64")]
struct Within<const LEAST: u32, const MOST: u32>(u32);

impl<const LEAST: u32, const MOST: u32> TryFrom<i64> for Within<LEAST, MOST> {
    type Error = String;

    fn try_from(number: i64) -> Result<Self, String> {
        let fitting = u32::try_from(number)
            .ok()
            .filter(|number| (LEAST..=MOST).contains(number));
        fitting
            .map(Self)
            .ok_or_else(|| format!("expected a number from {LEAST} to {MOST}, found {number}"))
    }
}
