//! Version numbers, as settings and version files write them.

use std::fmt;

use serde::Deserialize;

/// Numbers with dots, as in `v1.10` or `2.0.0-rc.1`. Looser than semantic versioning, as real version files are.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(test, derive(schemars::JsonSchema))]
#[serde(try_from = "String")]
pub struct Version {
    spelled: String,
    numbers: Vec<u64>,
    /// The parts after a `-`, each a number or else a word.
    prerelease: Vec<Result<u64, String>>,
}

impl TryFrom<String> for Version {
    type Error = String;

    fn try_from(spelled: String) -> Result<Self, String> {
        Self::parse(&spelled)
            .ok_or_else(|| format!("`{spelled}` is not a version; write it like \"1.4.0\""))
    }
}

impl fmt::Display for Version {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&self.spelled)
    }
}

impl Version {
    pub fn parse(text: &str) -> Option<Self> {
        let spelled = text.trim().trim_start_matches(['v', 'V']);
        let is_plain = spelled.len() <= 64
            && spelled
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b".-+".contains(&byte));
        let without_build = spelled.split('+').next().filter(|_| is_plain)?;
        let (release, prerelease) = without_build.split_once('-').unwrap_or((without_build, ""));
        let mut numbers: Vec<u64> = release
            .split('.')
            .map(|part| part.parse().ok())
            .collect::<Option<_>>()?;
        while numbers.pop_if(|last| *last == 0).is_some() {}
        let prerelease = prerelease
            .split_terminator('.')
            .map(|part| part.parse().or(Err(part.to_owned())));
        Some(Self {
            spelled: spelled.into(),
            numbers,
            prerelease: prerelease.collect(),
        })
    }

    pub fn is_older_than(&self, other: &Self) -> bool {
        let (ours, theirs) = (&self.prerelease, &other.prerelease);
        (&self.numbers, ours.is_empty(), ours) < (&other.numbers, theirs.is_empty(), theirs)
    }

    pub fn is_newer_than_tenter(&self) -> bool {
        Self::parse(env!("CARGO_PKG_VERSION")).is_some_and(|own| own.is_older_than(self))
    }

    /// The `version` of a JSON manifest; else the first `version =` or `version:` line, as in TOML
    /// and front matter; else the first line that is nothing but a version.
    pub(crate) fn in_file(text: &str) -> Option<Self> {
        if text.trim_start().starts_with('{') {
            let manifest: serde_json::Value = serde_json::from_str(text).ok()?;
            return Self::parse(manifest["version"].as_str()?);
        }
        let keyed = text.lines().find_map(|line| {
            let (key, value) = line.split_once(['=', ':'])?;
            let value = value.split('#').next()?.trim().trim_matches(['"', '\'']);
            key.trim().eq_ignore_ascii_case("version").then_some(value)
        });
        keyed.map_or_else(|| text.lines().find_map(Self::parse), Self::parse)
    }
}

#[cfg(test)]
mod tests {
    use super::Version;

    #[test]
    fn versions_are_ordered_by_number_and_prerelease() {
        let rising = [
            "0.9",
            "1.2.0-2",
            "1.2.0-alpha",
            "1.2.0-rc.2",
            "1.2.0-rc.10",
            "v1.2",
            "1.2.0.1",
            "1.10+build",
        ];
        let versions = rising.map(|text| Version::parse(text).unwrap());
        for (i, first) in versions.iter().enumerate() {
            for (j, second) in versions.iter().enumerate() {
                assert_eq!(first.is_older_than(second), i < j, "{first} and {second}");
            }
        }
        assert!(
            !Version::parse("1.2")
                .unwrap()
                .is_older_than(&Version::parse("1.2.0").unwrap())
        );
        assert!(
            ["", "latest", "1..2", ">=1.2", "1.x"]
                .iter()
                .all(|text| Version::parse(text).is_none())
        );
    }

    #[test]
    fn the_version_is_found_in_the_usual_files() {
        for text in [
            r#"{"engines": {"version": "9"}, "version": "1.4.0"}"#,
            "[package]\r\nrust-version = \"9\"\r\nversion = \"1.4.0\" # ours\r\n",
            "---\nname: deploy\nmetadata:\n  Version: '1.4.0'\n---\n",
            "# Release\n\nv1.4.0\n",
        ] {
            assert_eq!(
                Version::in_file(text).unwrap().to_string(),
                "1.4.0",
                "{text}"
            );
        }
        assert!(Version::in_file("version = \"next\"\n3\n").is_none());
    }
}
