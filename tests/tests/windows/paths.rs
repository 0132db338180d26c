//! Paths and text as Windows spells them.

use serde_json::json;
use tenter_tests::Sandbox;

use crate::{DESTRUCTIVE, assert_stopped, shells};

/// The sandbox's home, reached through a network share.
fn unc_home(sandbox: &Sandbox) -> String {
    let home = sandbox.spelled(&sandbox.home);
    let (drive, rest) = home.split_once(':').unwrap();
    #[cfg(unix)]
    {
        // Windows has this share by itself.
        let devices = tenter_tests::runner::wine_prefix().join("dosdevices");
        std::fs::create_dir_all(devices.join("unc/localhost")).unwrap();
        let name = drive.to_lowercase();
        let share = devices.join(format!("unc/localhost/{name}$"));
        let _ = std::os::unix::fs::symlink(devices.join(format!("{name}:")), share);
    }
    format!(r"\\localhost\{drive}${rest}")
}

fn spellings_of_the_project(sandbox: &Sandbox) -> [String; 6] {
    let project = sandbox.spelled(&sandbox.project);
    [
        project.replace('\\', "/"),
        project.replacen('\\', "/", 2),
        project[..1].to_lowercase() + &project[1..],
        format!(r"\\?\{project}"),
        format!(r"{}\project", unc_home(sandbox)),
        format!(r"{project}\"),
    ]
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn the_project_is_found_however_its_path_is_spelled() {
    let sandbox = Sandbox::in_users_folder("Finder");
    sandbox.write(".tenter/config.toml", "not toml");
    for (index, project) in spellings_of_the_project(&sandbox).iter().enumerate() {
        let mut payload = sandbox.shell_payload("claude", "git status");
        payload["cwd"] = json!(format!(r"{}\src", project.trim_end_matches('\\')));
        payload["session_id"] = json!(format!("session-{index}"));
        let ran = sandbox.hook("pre-tool-use", "claude", &payload);
        assert!(ran.notice().contains("config.toml"), "{project}: {ran}");
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn the_guard_judges_a_path_however_it_is_spelled() {
    let sandbox = Sandbox::in_users_folder("Speller");
    sandbox.write(".env", "API_TOKEN=Zq8x2LmP4vTn7RwK\n");
    for project in spellings_of_the_project(&sandbox) {
        let read = |file: &str| {
            let mut payload = sandbox.payload("claude", "PreToolUse-Read");
            payload["cwd"] = json!(project);
            payload["tool_input"] = json!({ "file_path": format!(r"{project}\{file}") });
            sandbox.hook("pre-tool-use", "claude", &payload)
        };
        assert_ne!(read(".env").decision(), "pass", "{project}");
        assert_ne!(read("src/../.ENV").decision(), "pass", "{project}");
        assert_eq!(read(r"src\app.js").decision(), "pass", "{project}");
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn the_guard_sees_what_a_project_holds_however_it_is_spelled() {
    let sandbox = Sandbox::in_users_folder("Keeper");
    sandbox.write("drafts/new.js", "not committed\n");
    sandbox.write("dist/app.js", "built\n");
    let long = format!(r"\\?\UNC{}\project", &unc_home(&sandbox)[1..]);
    for project in spellings_of_the_project(&sandbox).into_iter().chain([long]) {
        let decision = |command| {
            let mut payload = sandbox.shell_payload("claude", command);
            payload["cwd"] = json!(project);
            sandbox.hook("pre-tool-use", "claude", &payload).decision()
        };
        assert_eq!(
            ["rm -rf drafts", "rm -rf dist"].map(decision),
            ["ask", "pass"],
            "{project}"
        );
    }
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn a_home_on_a_network_share_is_installed_into_and_journalled_to() {
    let mut sandbox = Sandbox::in_users_folder("Roamer");
    sandbox.env.push(("USERPROFILE".into(), unc_home(&sandbox)));
    sandbox.tenter(&["install", "--host", "claude"]).succeeded();
    assert!(
        sandbox
            .read("~/.claude/settings.json")
            .contains(r"\\\\localhost\\")
    );
    assert_stopped(&sandbox.before_shell("claude", DESTRUCTIVE));
    assert_eq!(sandbox.journal().len(), 1);
}

#[test]
#[cfg_attr(not(windows), ignore = "needs Windows or Wine")]
fn output_is_utf8_whatever_the_code_page() {
    for page in ["437", "936"] {
        let sandbox = Sandbox::new();
        let run = |program: &str, arguments: &[&str], input: &str| {
            let program = sandbox.spelled(&sandbox.bin.join(program));
            let mut cmd = shells::direct(&sandbox, "cmd.exe");
            // chcp would use up the input.
            cmd.args(["/c", "chcp", page, "<nul", ">nul", "&", &program]);
            sandbox.run(cmd.args(arguments), input.as_bytes())
        };
        let payload = sandbox.shell_payload("claude", "git stash pop; git reset --hard 主分支é");
        assert_stopped(&run("pre-tool-use.exe", &[], &payload.to_string()));
        let log = run("tenter.exe", &["log", "--json"], "");
        assert!(log.stdout.contains("主分支é"), "{log}");
    }
}
