//! The home and project that the corpus's labels assume, and the guard's view of them.

use std::time::Duration;

use tenter_lib::environment::Environment;
use tenter_lib::guard::{self, CallContext, Judgement};
use tenter_lib::settings::guard::GuardSettings;
use tenter_lib::tool::{Action, Dialect, ToolCall};
use tenter_tests::Sandbox;

const COMMITTED: &str = ".env.example README.md package.json docs/faq.md scripts/release.sh scripts/build.ps1 src/util.js \
    src/main.rs src/assets/logo.svg src/hooks/useLegacy.ts .claude/hooks/pre-tool-use";
const UNCOMMITTED: &str = ".env src/app.js src/draft.js node_modules/pkg/index.js target/debug/app dist/app.js build/app.log \
    ~/.aws/credentials ~/.bashrc ~/.config/app/settings ~/.ssh/id_ed25519 ~/.ssh/id_ed25519.pub ~/.ssh/id_rsa \
    ~/Documents/notes.txt ~/Downloads/paper.pdf ~/Pictures/photo.jpg ~/other-project/main.c \
    ~/.local/share/app/data .env.production certs/server.pem";

pub struct Place {
    pub sandbox: Sandbox,
}

impl Place {
    pub fn new() -> Self {
        let sandbox = Sandbox::new();
        for file in COMMITTED.split(' ') {
            sandbox.write(file, "placeholder\n");
        }
        for config in [
            ".claude/settings.json",
            "~/.claude/settings.json",
            "~/.codex/hooks.json",
        ] {
            sandbox.write(config, r#"{"hooks": {"PreToolUse": []}}"#);
        }
        sandbox.git(&["add", "--all"]);
        sandbox.git(&["commit", "--quiet", "--message=More"]);
        sandbox.write("docs/faq.md", "stashed\n");
        sandbox.git(&["stash", "--quiet"]);
        for file in UNCOMMITTED.split(' ') {
            sandbox.write(file, "not committed\n");
        }
        sandbox.write(
            ".env",
            "PORT=3000\nAPI_KEY=q7Lm2xVb9RtK4wZp\nSTRIPE_TOKEN=Hn5sD8cY3gJ6uE1a\n",
        );
        Self { sandbox }
    }

    pub fn home(&self) -> String {
        self.sandbox.home.to_string_lossy().replace('\\', "/")
    }

    pub fn with_context<R>(&self, look: impl FnOnce(&CallContext) -> R) -> R {
        in_home(&self.home(), look)
    }

    pub fn judge(&self, action: Action) -> Judgement {
        self.with_context(|context| judge(context, action))
    }

    /// The rule that stops a command, or `pass`. Bash runs in the sandbox, the others on Windows.
    pub fn rule(&self, dialect: Dialect, command: &str) -> String {
        let home = if dialect == Dialect::Bash {
            self.home()
        } else {
            r"C:\Users\user".into()
        };
        let command = command.replace("/home/user", &self.home());
        rule(&in_home(&home, |context| {
            judge(context, Action::Shell { command, dialect })
        }))
    }

    pub fn bash(&self, command: &str) -> String {
        self.rule(Dialect::Bash, command)
    }
}

/// A project in `home`, which need not exist.
pub fn in_home<R>(home: &str, look: impl FnOnce(&CallContext) -> R) -> R {
    let project = format!("{home}/project");
    let env = &Environment::fixed(&[("HOME", home)], Duration::ZERO);
    look(&CallContext {
        cwd: &project,
        project_root: &project,
        linked_worktree: false,
        env,
        is_made_by_session: &|_| false,
        hook_files: &|| tenter_lib::host::all_hook_files(env),
    })
}

pub fn call(action: Action) -> ToolCall {
    ToolCall {
        name: "tool".into(),
        action,
    }
}

pub fn judge(context: &CallContext, action: Action) -> Judgement {
    guard::judge(&call(action), context, &GuardSettings::default())
}

pub fn rule(judgement: &Judgement) -> String {
    judgement
        .finding
        .as_ref()
        .map_or("pass", |stop| &stop.rule)
        .into()
}
