//! The `[undo]` table.

use std::num::NonZeroU32;
use std::time::Duration;

use serde::Deserialize;

use super::Section;

#[derive(Debug, Clone, Default, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(default, deny_unknown_fields)]
pub struct UndoSettings {
    enabled: Option<bool>,
    max_file_mb: Option<NonZeroU32>,
    max_store_mb: Option<NonZeroU32>,
    keep_days: Option<NonZeroU32>,
}

impl UndoSettings {
    pub fn enabled(&self) -> bool {
        self.enabled != Some(false)
    }

    pub(crate) fn max_file_bytes(&self) -> u64 {
        number(self.max_file_mb, 20) << 20
    }

    pub fn max_store_bytes(&self) -> u64 {
        number(self.max_store_mb, 2000) << 20
    }

    pub(crate) fn lifetime(&self) -> Duration {
        Duration::from_hours(24 * number(self.keep_days, 7))
    }
}

fn number(chosen: Option<NonZeroU32>, default: u64) -> u64 {
    chosen.map_or(default, |number| number.get().into())
}

impl Section for UndoSettings {
    /// Any change needs trust: a lower limit would drop copies, even other projects', and a higher
    /// one would use the user's disk.
    fn needing_trust(&self, user: &Self) -> Vec<String> {
        let enabled = self.enabled.filter(|&enabled| enabled != user.enabled());
        let numbers = [
            ("max_file_mb", self.max_file_mb, user.max_file_bytes() >> 20),
            (
                "max_store_mb",
                self.max_store_mb,
                user.max_store_bytes() >> 20,
            ),
            (
                "keep_days",
                self.keep_days,
                user.lifetime().as_secs() / 86_400,
            ),
        ];
        let numbers = numbers.into_iter().filter_map(|(key, value, users)| {
            let value = value.filter(|value| u64::from(value.get()) != users)?;
            Some(format!("undo.{key} = {value}"))
        });
        let enabled = enabled.map(|enabled| format!("undo.enabled = {enabled}"));
        enabled.into_iter().chain(numbers).collect()
    }

    fn with_project(self, project: Self, trusted: bool) -> Self {
        if !trusted {
            return self;
        }
        Self {
            enabled: project.enabled.or(self.enabled),
            max_file_mb: project.max_file_mb.or(self.max_file_mb),
            max_store_mb: project.max_store_mb.or(self.max_store_mb),
            keep_days: project.keep_days.or(self.keep_days),
        }
    }
}
