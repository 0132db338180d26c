//! Made-up journals, for what reads them: single lines, and a month of work.

use std::fmt::Write;
use std::time::Duration;

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::Sandbox;

pub const FILE: &str = "~/.tenter/log/events.jsonl";
const ROTATE_AT: usize = 16 << 20;

const COMMANDS: [&str; 5] = [
    "git status",
    "cargo test --workspace",
    "rg -n \"retry\" src | head -20",
    "npm run build",
    "git diff --stat",
];
/// Rule, status and command. The commands are only ever data.
const STOPS: [(&str, &str, &str); 6] = [
    ("git.reset-hard", "asked", "git reset --hard origin/main"),
    ("git.reset-hard", "blocked", "git reset --hard"),
    ("git.reset-hard", "asked", "git reset --hard HEAD~2"),
    ("git.force-push", "asked", "git push --force origin main"),
    ("git.force-push", "ok", "git push --force origin release"),
    ("secret.read", "blocked", "cat .env"),
];

pub fn stamp(ago: Duration) -> String {
    format!("{:.3}", Timestamp::now() - ago)
}

/// A run of `pre-tool-use` just now, with these fields changed.
pub fn line(fields: &Value) -> String {
    let mut record = json!({
        "v": 1, "ts": stamp(Duration::ZERO), "kind": "hook", "event": "pre-tool-use", "host": "claude",
        "session": "session", "status": "ok", "exit": 0, "us": 100,
    });
    for (key, value) in fields.as_object().into_iter().flatten() {
        record[key] = value.clone();
    }
    format!("{record}\n")
}

pub fn append(sandbox: &Sandbox, text: &str) {
    let file = sandbox.path(FILE);
    std::fs::create_dir_all(file.parent().unwrap()).unwrap();
    let mut file = std::fs::File::options()
        .append(true)
        .create(true)
        .open(file)
        .unwrap();
    std::io::Write::write_all(&mut file, text.as_bytes()).unwrap();
}

/// Writes exactly `events` lines over the last 30 days, in files of the size that rotation makes.
pub fn fill(sandbox: &Sandbox, events: usize) {
    const MONTH: Duration = Duration::from_hours(30 * 24);
    let mut month = Month {
        random: 8,
        time: Timestamp::now() - MONTH,
        text: String::new(),
    };
    let (mut left, mut rotated) = (events, 0);
    while left > 0 {
        let length = left.min(40 + month.below(720));
        let started = month.time;
        month.session(length);
        month.time =
            started + MONTH / u32::try_from(events).unwrap() * u32::try_from(length).unwrap();
        left -= length;
        if month.text.len() >= ROTATE_AT {
            rotated += 1;
            sandbox.write(
                &format!("~/.tenter/log/events-{rotated:06}.jsonl"),
                std::mem::take(&mut month.text),
            );
        }
    }
    sandbox.write(FILE, month.text);
}

struct Month {
    random: u64,
    time: Timestamp,
    text: String,
}

impl Month {
    /// A linear congruential generator: the same month every time.
    fn below(&mut self, limit: usize) -> usize {
        self.random = self
            .random
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        usize::try_from(self.random >> 33).unwrap() % limit
    }

    fn session(&mut self, length: usize) {
        let host = ["claude", "claude", "codex", "opencode"][self.below(4)];
        let project = ["shop", "billing-api", "docs-site"][self.below(3)];
        let id = self.below(1 << 31) + (1 << 28);
        let place = format!(
            r#""host":"{host}","session":"{id:08x}-5d1c-4e0b-9a77-3f2c8b6e41d0","project":"/home/user/code/{project}""#
        );
        let skill = ["plan", "review", "deploy"][self.below(3)];
        let ends_skill = self.below(8) > 0;
        for serial in 0..length {
            let (event, status, more) = match serial {
                0 => ("session-start", "ok", String::new()),
                _ if serial + 1 == length => ("session-end", "ok", String::new()),
                4 => ("skill-start", "ok", format!(r#","skill":"{skill}""#)),
                30 if ends_skill => ("skill-end", "ok", format!(r#","skill":"{skill}""#)),
                _ if serial % 22 == 1 => ("prompt-submit", "ok", String::new()),
                _ if serial % 22 == 0 => ("stop", "ok", String::new()),
                _ => self.tool_event(serial),
            };
            let kind = if event.starts_with("skill") {
                "skill"
            } else {
                "hook"
            };
            let base = if event.contains("tool") {
                70
            } else {
                40 * event.len()
            };
            let us = base + self.below(base) + base * 40 / (1 + self.below(600));
            let pause = if event == "prompt-submit" {
                20_000
            } else {
                2000
            };
            let pause = Duration::from_millis(self.below(pause) as u64);
            self.time += pause;
            let time = self.time;
            writeln!(self.text, r#"{{"v":1,"ts":"{time:.3}","kind":"{kind}","event":"{event}",{place},"status":"{status}","exit":0,"us":{us}{more}}}"#).unwrap();
        }
    }

    fn tool_event(&mut self, serial: usize) -> (&'static str, &'static str, String) {
        let shell = |command: &str| format!(r#","tool":"Bash","command":{}"#, Value::from(command));
        let command = COMMANDS[serial / 2 % COMMANDS.len()];
        match (serial % 2, self.below(600)) {
            (0, stop @ 0..6) => {
                let (rule, status, command) = STOPS[stop];
                (
                    "pre-tool-use",
                    status,
                    format!(r#"{},"rule":"{rule}""#, shell(command)),
                )
            }
            (0, _) => ("pre-tool-use", "ok", shell(command)),
            (_, 0) => (
                "post-tool-use",
                "failed",
                format!(r#","detail":"the payload is not JSON: EOF at line 1 column {serial}""#),
            ),
            (_, 1..300) => (
                "post-tool-use",
                "ok",
                r#","tool":"Edit","path":"/home/user/code/shop/src/checkout/total.ts""#.into(),
            ),
            _ => ("post-tool-use", "ok", shell(command)),
        }
    }
}
