//! The six platforms that Tenter is released for.

use std::fmt;
use std::str::FromStr;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Arch {
    X86_64,
    Aarch64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Os {
    Linux,
    Mac,
    Windows,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Target {
    pub arch: Arch,
    pub os: Os,
}

impl Arch {
    pub fn name(self) -> &'static str {
        match self {
            Self::X86_64 => "x86_64",
            Self::Aarch64 => "aarch64",
        }
    }
}

impl Target {
    pub const ALL: [Self; 6] = [
        Self::new(Arch::X86_64, Os::Linux),
        Self::new(Arch::Aarch64, Os::Linux),
        Self::new(Arch::X86_64, Os::Mac),
        Self::new(Arch::Aarch64, Os::Mac),
        Self::new(Arch::X86_64, Os::Windows),
        Self::new(Arch::Aarch64, Os::Windows),
    ];

    pub const fn new(arch: Arch, os: Os) -> Self {
        Self { arch, os }
    }

    /// The release target whose executables run on this machine.
    pub fn of_this_machine() -> Option<Self> {
        let os = match std::env::consts::OS {
            "linux" => Os::Linux,
            "macos" => Os::Mac,
            "windows" => Os::Windows,
            _ => return None,
        };
        Self::ALL
            .into_iter()
            .find(|target| target.os == os && target.arch.name() == std::env::consts::ARCH)
    }

    /// The file name of an executable.
    pub fn executable(self, name: &str) -> String {
        match self.os {
            Os::Windows => format!("{name}.exe"),
            Os::Linux | Os::Mac => name.to_owned(),
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let system = match self.os {
            Os::Linux => "unknown-linux-musl",
            Os::Mac => "apple-darwin",
            Os::Windows => "pc-windows-msvc",
        };
        write!(out, "{}-{system}", self.arch.name())
    }
}

impl FromStr for Target {
    type Err = String;

    fn from_str(triple: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|it| it.to_string() == triple);
        found.ok_or_else(|| {
            let known = Self::ALL.map(|target| target.to_string());
            format!("the targets are {}", known.join(", "))
        })
    }
}
