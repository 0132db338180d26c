//! The process's variables and clock, behind one value that tests can fake.

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

/// Tenter's home below the user's, unless `TENTER_HOME` names another.
pub(crate) const USUAL_HOME: &str = ".tenter";

/// Where variables and the time come from.
#[derive(Debug, Clone)]
pub struct Environment {
    /// `None` reads the process's own variables.
    fixed: Option<Vec<(String, String)>>,
    now: Duration,
}

impl Environment {
    pub fn of_process() -> Self {
        let now = crate::time::now();
        Self { fixed: None, now }
    }

    /// Exactly these variables, at this time since the Unix epoch.
    pub fn fixed(vars: &[(&str, &str)], now: Duration) -> Self {
        let vars = vars
            .iter()
            .map(|&(name, value)| (name.into(), value.into()));
        Self {
            fixed: Some(vars.collect()),
            now,
        }
    }

    /// A variable's value; an empty one counts as unset.
    pub fn var(&self, name: &str) -> Option<String> {
        let value = match &self.fixed {
            Some(vars) => vars.iter().find(|(key, _)| key == name)?.1.clone(),
            None => std::env::var_os(name)?.to_string_lossy().into_owned(),
        };
        (!value.is_empty()).then_some(value)
    }

    /// Every variable that is text.
    pub(crate) fn vars(&self) -> Vec<(String, String)> {
        self.fixed.clone().unwrap_or_else(|| {
            let as_text = |(name, value): (OsString, OsString)| {
                Some((name.into_string().ok()?, value.into_string().ok()?))
            };
            std::env::vars_os().filter_map(as_text).collect()
        })
    }

    /// When this run began, as time since the Unix epoch.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// How long this run has taken so far.
    pub fn elapsed(&self) -> Duration {
        crate::time::now().saturating_sub(self.now)
    }

    pub fn user_home(&self) -> Option<PathBuf> {
        self.var(if cfg!(windows) { "USERPROFILE" } else { "HOME" })
            .map(PathBuf::from)
    }

    pub fn tenter_home(&self) -> Option<PathBuf> {
        self.place_tenter_home(
            |rest| Some(self.user_home()?.join(rest)),
            |chosen| Some(chosen.into()),
        )
    }

    /// Calls `below_user_home` with Tenter's home relative to the user's, or else `as_given` with
    /// its full path. The guard needs this to spell the user's home as the payload does.
    pub(crate) fn place_tenter_home<T>(
        &self,
        below_user_home: impl FnOnce(&str) -> T,
        as_given: impl FnOnce(String) -> T,
    ) -> T {
        let Some(chosen) = self.var("TENTER_HOME") else {
            return below_user_home(USUAL_HOME);
        };
        // A `~` set in a host's settings reaches us unexpanded.
        match chosen.as_bytes() {
            [b'~'] | [b'~', b'/' | b'\\', ..] => {
                below_user_home(chosen[1..].trim_start_matches(['/', '\\']))
            }
            _ => as_given(chosen),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tilde_in_the_chosen_home_is_the_users_home() {
        for (chosen, home) in [
            ("~/hooks", "/u/hooks"),
            (r"~\hooks", "/u/hooks"),
            ("~//hooks", "/u/hooks"),
            ("~", "/u"),
            ("~other/hooks", "~other/hooks"),
            ("", "/u/.tenter"),
        ] {
            let vars = [
                ("HOME", "/u"),
                ("USERPROFILE", "/u"),
                ("TENTER_HOME", chosen),
            ];
            let found = Environment::fixed(&vars, Duration::ZERO).tenter_home();
            assert_eq!(found, Some(home.into()), "{chosen}");
        }
    }
}
