//! Workflow documents are checked against their templates as they are written.

use serde_json::json;

use crate::project::*;

const SPEC: &str = ".qoder/specs/login/spec.md";

#[test]
fn a_document_is_told_what_it_lacks_and_is_never_refused() {
    let project = Project::initialised(&[]);
    let text = PLAN_TEXT
        .replace("## Related\n", "## Phase 2\n")
        .replace("Limit logins.", "{{goal}} and `{{code}}`");
    let told = project.edit(PLAN, &text).context();
    has(
        &told,
        &[
            "the section \"Related\" is missing",
            ":4: the placeholder {{goal}}",
            "\"phase\" is forbidden",
        ],
    );
    lacks(&told, &["{{code}}", "Architecture"]);
    lacks(&project.edit(PLAN, PLAN_TEXT).context(), &["not complete"]);
    lacks(
        &project.edit(".add/plans/notes.md", "Anything.").context(),
        &["not complete"],
    );
}

#[test]
fn a_projects_own_schema_is_used_on_the_whole_file_after_an_edit() {
    let project = Project::empty();
    project.write(".qoder/plans/index.md", "");
    project.write(
        ".qoder/templates/spec-template.md",
        "# {功能名}\n## Why\n不要分阶段。\n## Data\n### Keys\n",
    );
    let sections = json!([
        {"heading": "## Why", "required": true},
        {"heading": "## Data", "required": true, "subsections": [{"heading": "### Keys"}]},
        {"heading": "## Notes", "required": false},
    ]);
    let schema = json!({"sections": sections, "placeholders": ["<owner>"], "forbidden_terms": ["Phase", "阶段"]});
    project.write(
        ".qoder/templates/spec-template.schema.json",
        schema.to_string(),
    );

    let told = project
        .edit(SPEC, "# {功能名}\n## why\n<owner>\n第一阶段\n## Data\n")
        .context();
    has(
        &told,
        &[
            "\"Keys\" is missing",
            "{功能名}",
            "<owner>",
            ":4: the term \"阶段\"",
        ],
    );
    lacks(&told, &["Notes", "\"Why\""]);

    let input = json!({"file_path": project.spelled(&project.path(SPEC)), "old_string": "a", "new_string": "emphases"});
    let good = "# Login\n## Why\n不要分阶段。\nemphases\n## 2. Data\n### Keys\n";
    let (_, after) = project.call(json!({"tool_name": "Edit", "tool_input": input}), || {
        project.write(SPEC, good)
    });
    assert!(after.unwrap().is_silent());
    lacks(
        &project.git(&["status", "--porcelain", "--untracked-files=all"]),
        &["debug", "audit"],
    );

    project.write(".qoder/templates/spec-template.schema.json", "{");
    has(&project.edit(SPEC, good).context(), &["schema is not used"]);
}

#[test]
fn every_template_passes_its_own_check_once_it_is_filled_in_and_not_before() {
    let add = [
        ("simple-plan-template", "a-plan-v1"),
        ("standard-plan-template", "b-plan-v1"),
        ("spec-template", "spec"),
        ("tasks-template", "tasks"),
        ("checklist-template", "checklist"),
        ("review-template", "a-review-v1"),
        ("add-route-template", "a-add-route-v1"),
        ("add-route-template-heavyweight", "b-add-route-v1"),
        ("handoff-single-round-template", "a-handoff-v1"),
        ("handoff-multi-round-template", "b-handoff-v1"),
        (
            "review-implementation-template",
            "a-review-implementation-v1",
        ),
        ("review-runtime-template", "a-review-runtime-v1"),
        ("prd-standard-template", "prd-a"),
    ];
    for language in ["en", "zh"] {
        let project = Project::initialised(&["--lang", language]);
        // With no template in the project, the built-in sections apply in full.
        std::fs::rename(project.path(".add/templates"), project.path("kept")).unwrap();
        for (template, name) in add {
            let (text, path) = (
                project.read(&format!("kept/{template}.md")),
                format!("{DAY}/{name}.md"),
            );
            let told = project.edit(&path, &text).context();
            has(&told, &["placeholder"]);
            lacks(&told, &["is missing", "forbidden"]);
            lacks(
                &project.edit(&path, &text.replace(['{', '}'], "")).context(),
                &["not complete"],
            );
            has(&project.edit(&path, "# Empty\n").context(), &["is missing"]);
        }
    }
}
