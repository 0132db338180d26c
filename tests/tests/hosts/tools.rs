//! Each host's tools, in Tenter's words.

use serde_json::{Value, json};
use tenter_lib::event::Event;
use tenter_lib::event::EventKind::PreToolUse;
use tenter_lib::tool::{Action, Dialect};

use crate::decode;

fn call(host: &str, cwd: &str, name: &str, input: &Value) -> Event {
    let payload = match host {
        "antigravity" => {
            json!({"workspacePaths": [cwd], "toolCall": {"name": name, "args": input}})
        }
        _ => json!({"cwd": cwd, "tool_name": name, "tool_input": input}),
    };
    decode(host, PreToolUse, payload)
}

/// A change shows as what it makes of a file that holds `old`.
fn summary(event: &Event) -> String {
    match &event.tool().unwrap().action {
        Action::Shell { command, .. } => format!(
            "run {command} in {}",
            event.cwd.as_ref().unwrap().replace('\\', "/")
        ),
        Action::Read { paths } => format!("read {}", paths.join(" ")),
        Action::Write { changes } => {
            let files = changes.iter().map(|change| {
                format!(
                    "{}={}",
                    change.path,
                    change.edit.applied_to("old").unwrap_or("?".into()).trim()
                )
            });
            format!("write {}", files.collect::<Vec<_>>().join(" "))
        }
        Action::Search {
            path,
            shows_content: true,
            ..
        } => format!("grep {}", path.as_deref().unwrap_or(".")),
        Action::Skill { name } => format!("skill {name}"),
        other => format!("{other:?}"),
    }
}

#[test]
#[rustfmt::skip]
fn each_tool_is_understood() {
    let patch = "*** Begin Patch\n*** Add File: a\n+new\n*** End Patch";
    for (host, name, input, expected) in [
        ("copilot", "Read", json!({"path": "a"}), "read a"),
        ("copilot", "Write", json!({"path": "a", "file_text": "new"}), "write a=new"),
        ("copilot", "Edit", json!({"path": "a", "old_str": "old", "new_str": ""}), "write a="),
        ("copilot", "Edit", json!(patch), "write a=new"),
        ("copilot", "bash", json!(r#"{"command": "ls"}"#), "run ls in /p"),
        ("copilot", "skill", json!({"skill": "pdf"}), "skill pdf"),
        ("gemini", "run_shell_command", json!({"command": "ls", "dir_path": "src"}), "run ls in /p/src"),
        ("gemini", "read_many_files", json!({"include": ["a", "b"]}), "read a b"),
        ("gemini", "replace", json!({"file_path": "a", "old_string": "old", "new_string": "new"}), "write a=new"),
        ("gemini", "grep_search", json!({"pattern": "x", "dir_path": "a"}), "grep a"),
        ("gemini", "activate_skill", json!({"name": "pdf"}), "skill pdf"),
        ("opencode", "bash", json!({"command": "ls", "workdir": "/q"}), "run ls in /q"),
        ("opencode", "edit", json!({"filePath": "a", "oldString": "old", "newString": "new"}), "write a=new"),
        ("opencode", "apply_patch", json!({"patchText": patch}), "write a=new"),
        ("pi", "edit", json!({"path": "a", "edits": [{"oldText": "o", "newText": "c"}, {"oldText": "l", "newText": "o"}]}), "write a=cod"),
        ("dsh", "write", json!({"file_path": "a", "content": ""}), "write a="),
        ("vscode", "read_file", json!({"filePath": "a", "startLine": 1}), "read a"),
        ("vscode", "create_file", json!({"filePath": "a", "content": "new"}), "write a=new"),
        ("vscode", "multi_replace_string_in_file", json!({"replacements": [{"filePath": "a", "oldString": "old", "newString": "1"}, {"filePath": "b", "oldString": "old", "newString": "2"}]}), "write a=1 b=2"),
        ("vscode", "insert_edit_into_file", json!({"filePath": "a", "code": "x"}), "write a=?"),
        ("vscode", "apply_patch", json!({"input": patch}), "write a=new"),
        ("vscode", "create_and_run_task", json!({"task": {"command": "git", "args": ["clean", "-f"]}}), "run git clean -f in /p"),
        ("qoder", "Edit", json!({"file_path": "a", "old_string": "old", "new_string": "new"}), "write a=new"),
        ("qoder", "create_file", json!({"file_path": "a"}), "write a=?"),
        ("trae", "DeleteFile", json!({"file_paths": ["a", "b"]}), "write a=? b=?"),
        ("trae", "ApplyPatch", json!({"patch": patch}), "write a=new"),
        ("antigravity", "run_command", json!({"CommandLine": "ls", "Cwd": "/q"}), "run ls in /q"),
        ("antigravity", "view_file", json!({"AbsolutePath": "/a"}), "read /a"),
        ("antigravity", "read_file", json!({"Path": "/a"}), "read /a"),
        ("antigravity", "write_to_file", json!({"TargetFile": "a", "CodeContent": "new"}), "write a=new"),
        ("antigravity", "multi_replace_file_content", json!({"TargetFile": "a", "ReplacementChunks": [{"TargetContent": "old", "ReplacementContent": "new"}]}), "write a=new"),
        ("kiro", "fs_read", json!({"operations": [{"mode": "Line", "path": "a"}, {"mode": "Image", "image_paths": ["b"]}]}), "read a b"),
        ("kiro", "fs_write", json!({"command": "create", "path": "a", "file_text": "new"}), "write a=new"),
        ("kiro", "write", json!({"command": "append", "path": "a", "content": "more"}), "write a=?"),
        ("cursor", "Shell", json!({"command": "ls", "working_directory": "/q"}), "run ls in /q"),
        ("cursor", "Read", json!({"path": "a"}), "read a"),
        ("cursor", "Delete", json!({"file_path": "a"}), "write a=?"),
    ] {
        assert_eq!(summary(&call(host, "/p", name, &input)), expected, "{host} {name}");
    }
}

#[test]
fn the_shell_on_windows_is_powershell_unless_the_tool_is_bash() {
    for (host, name, expected) in [
        ("copilot", "Bash", Dialect::PowerShell),
        ("gemini", "run_shell_command", Dialect::PowerShell),
        ("trae", "RunCommand", Dialect::PowerShell),
        ("dsh", "pwsh", Dialect::PowerShell),
        ("qoder", "Bash", Dialect::Bash),
        ("pi", "bash", Dialect::Bash),
    ] {
        let event = call(host, r"C:\p", name, &json!({"command": "ls"}));
        assert!(
            matches!(event.tool().unwrap().action, Action::Shell { dialect, .. } if dialect == expected),
            "{host}"
        );
    }
}

#[test]
fn the_project_is_the_workspace_folder_that_the_call_is_in() {
    let call = json!({"name": "run_command", "args": {"CommandLine": "ls", "Cwd": "/p/src"}});
    let event = decode(
        "antigravity",
        PreToolUse,
        json!({"workspacePaths": ["/added", "/p"], "toolCall": call}),
    );
    assert_eq!(event.start_dir.as_deref(), Some("/p"));
    let payload = json!({"workspace_roots": ["/c:/p"], "cwd": "", "tool_name": "Shell", "tool_input": {"command": "ls"}});
    assert_eq!(
        decode("cursor", PreToolUse, payload).cwd.as_deref(),
        Some("c:/p")
    );
}

#[test]
fn a_write_belongs_to_the_workspace_folder_that_holds_its_file() {
    let input = json!({"file_path": "/p/a", "content": ""});
    let payload =
        json!({"workspace_roots": ["/other", "/p"], "tool_name": "Write", "tool_input": input});
    assert_eq!(
        decode("cursor", PreToolUse, payload).start_dir.as_deref(),
        Some("/p")
    );
    let call = json!({"name": "write_to_file", "args": {"TargetFile": "/p/a", "CodeContent": ""}});
    let payload = json!({"workspacePaths": ["/other", "/p"], "toolCall": call});
    assert_eq!(
        decode("antigravity", PreToolUse, payload).cwd.as_deref(),
        Some("/p")
    );
}
