//! Each system's way to show a notification or play a sound. The texts go as arguments or
//! variables, never into a script.

use std::path::Path;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::environment::Environment;
use crate::process::command_line::Expanded;
use crate::process::find_program;
use crate::settings::user_hooks::Channel;

/// Windows shows a toast only for a registered program, and PowerShell is one.
const TOAST: &str = r"$ErrorActionPreference = 'Stop'
$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]
$toast = $manager::GetTemplateContent('ToastText02')
$lines = $toast.GetElementsByTagName('text')
$null = $lines.Item(0).AppendChild($toast.CreateTextNode($env:TENTER_TITLE))
$null = $lines.Item(1).AppendChild($toast.CreateTextNode($env:TENTER_MESSAGE))
$sender = '{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe'
$manager::CreateToastNotifier($sender).Show([Windows.UI.Notifications.ToastNotification]::new($toast))";
const CHIME: &str = "[System.Media.SystemSounds]::Asterisk.Play(); Start-Sleep 1";
/// Where WSL has it when Windows's folders are kept off `PATH`.
const POWERSHELL_IN_WSL: &str = "/mnt/c/Windows/System32/WindowsPowerShell/v1.0/powershell.exe";
const LINUX_SOUND: &str = "/usr/share/sounds/freedesktop/stereo/complete.oga";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum System {
    Linux,
    Wsl,
    MacOs,
    Windows,
}

/// The first of the system's programs for the channel that is installed.
pub fn command(
    channel: Channel,
    title: &str,
    message: &str,
    env: &Environment,
) -> Result<Expanded, String> {
    let system = if cfg!(windows) {
        System::Windows
    } else if cfg!(target_os = "macos") {
        System::MacOs
    } else if env.var("WSL_DISTRO_NAME").is_some() {
        System::Wsl
    } else {
        System::Linux
    };
    let path = env.var("PATH").unwrap_or_default();
    let choices = choices(system, channel, title, message);
    let is_installed =
        |words: &&Vec<String>| find_program(&words[0], Path::new(""), path.as_ref()).is_some();
    let words = choices.iter().find(is_installed).cloned();
    // WSL hands Windows programs only the variables that this one names.
    let shared = env
        .var("WSLENV")
        .into_iter()
        .chain(["TENTER_TITLE:TENTER_MESSAGE".into()]);
    let shared = ("WSLENV".into(), shared.collect::<Vec<_>>().join(":"));
    Ok(Expanded {
        words: words.ok_or_else(|| format!("needs `{}`, which is not installed", choices[0][0]))?,
        line: String::new(),
        vars: Vec::from_iter((system == System::Wsl).then_some(shared)),
    })
}

fn choices(system: System, channel: Channel, title: &str, message: &str) -> Vec<Vec<String>> {
    let words = |words: &[&str]| words.iter().map(ToString::to_string).collect::<Vec<_>>();
    let is_sound = channel == Channel::Sound;
    match system {
        System::Windows | System::Wsl => {
            let script = if is_sound { CHIME } else { TOAST };
            let script: Vec<_> = script.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let script = BASE64_STANDARD.encode(script);
            let with = |program| {
                words(&[
                    program,
                    "-NoProfile",
                    "-NonInteractive",
                    "-EncodedCommand",
                    &script,
                ])
            };
            let mut all = vec![with("powershell.exe")];
            if system == System::Wsl {
                all.push(with(POWERSHELL_IN_WSL));
                all.extend(choices(System::Linux, channel, title, message));
            }
            all
        }
        System::MacOs if is_sound => vec![words(&["afplay", "/System/Library/Sounds/Glass.aiff"])],
        System::MacOs => {
            let show = "display notification (item 2 of argv) with title (item 1 of argv)";
            vec![words(&[
                "osascript",
                "-e",
                "on run argv",
                "-e",
                show,
                "-e",
                "end run",
                title,
                message,
            ])]
        }
        System::Linux if is_sound => vec![
            words(&["canberra-gtk-play", "--id=complete"]),
            words(&["pw-play", LINUX_SOUND]),
            words(&["paplay", LINUX_SOUND]),
        ],
        System::Linux => {
            let service = "org.freedesktop.Notifications";
            let object = "/org/freedesktop/Notifications";
            vec![
                words(&["notify-send", "--app-name=Tenter", "--", title, message]),
                words(&[
                    "busctl",
                    "--user",
                    "--",
                    "call",
                    service,
                    object,
                    service,
                    "Notify",
                    "susssasa{sv}i",
                    "Tenter",
                    "0",
                    "",
                    title,
                    message,
                    "0",
                    "0",
                    "-1",
                ]),
            ]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_projects_name_is_a_whole_argument_or_none() {
        let title = "Tenter: \"; do shell script \"x";
        for system in [System::Linux, System::Wsl, System::MacOs, System::Windows] {
            for words in choices(system, Channel::Desktop, title, "done") {
                let is_given = words.iter().any(|word| word == title);
                assert_eq!(is_given, !words[0].ends_with("powershell.exe"), "{words:?}");
                assert!(
                    words
                        .iter()
                        .all(|word| word == title || !word.contains("shell script"))
                );
            }
        }
    }
}
