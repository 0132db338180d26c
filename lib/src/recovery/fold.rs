//! Folds a session's steps into its [`Work`], in bounded memory.

use std::mem::take;

use super::failures::Failures;
use super::instructions::{instructions_in, is_emphatic, is_overruled};
use super::job::{CommandLine, Job};
use super::requests::{Request, RequestState};
use super::step::{Command, File, Moment, Step, Turn};
use super::tasks::TaskList;
use super::work::{Since, Work};

const MOST_INSTRUCTIONS: usize = 60;
pub const MOST_FILES: usize = 100;
const MOST_COMMANDS: usize = 20;
const MOST_PROGRESS: usize = 4;

#[derive(Default)]
pub struct Fold {
    work: Work,
    tasks: TaskList,
    failures: Failures,
    /// What `git add` has named since the last commit. With nothing named, a commit takes all.
    staged: Vec<String>,
    now: Moment,
    /// A transcript opens each call with a step of its own. The hooks' records do not.
    is_call_counted: bool,
}

impl Fold {
    pub fn starting_from(mut work: Work) -> Self {
        let tasks = TaskList {
            list: take(&mut work.tasks),
            dropped: work.dropped.tasks,
        };
        let mut failures = Failures::default();
        if let Some(error) = work.error.take() {
            failures.add(error);
        }
        Self {
            work,
            tasks,
            failures,
            ..Self::default()
        }
    }

    pub fn finish(mut self) -> Work {
        self.work.dropped.tasks = self.tasks.dropped;
        Work {
            tasks: self.tasks.list,
            error: self.failures.into_last(),
            ..self.work
        }
    }

    /// Gives whether the step completed a task.
    pub fn apply(&mut self, step: Step) -> bool {
        self.now += 1;
        let opens_call = step == Step::Turn(Turn::Open);
        let was_counted = std::mem::replace(
            &mut self.is_call_counted,
            opens_call || matches!(step, Step::Changed(_)),
        );
        if opens_call || !was_counted && matches!(step, Step::Ran(_) | Step::Changed(_)) {
            self.failures.call_made();
        }
        if matches!(step, Step::Task { .. } | Step::Tasks(_))
            && take(&mut self.work.tasks_inherited)
        {
            self.tasks = TaskList::default();
        }
        let mut completes = false;
        match step {
            Step::Prompt(text) => self.add_request(text, false),
            Step::ApprovedPlan(text) => self.add_request(text, true),
            Step::Reply(text) => self.add_reply(text),
            Step::Used(tool) => self.failures.tool_passed(&tool),
            Step::Ran(command) => self.add_command(command),
            Step::Changed(file) => self.add_file(file),
            Step::Failed(mut error) => {
                error.at = self.now;
                self.failures.add(error);
            }
            Step::Task { id, subject, state } => {
                completes = self.tasks.change(self.now, id, subject, state)
            }
            Step::Tasks(tasks) => completes = self.tasks.replace(self.now, tasks),
            Step::Turn(turn) => self.work.turn = turn,
        }
        if completes {
            self.forget_completed_work();
        }
        completes
    }

    /// Drops the commands from before the oldest task that is still in progress.
    fn forget_completed_work(&mut self) {
        let from = self.tasks.oldest_start().unwrap_or(self.now);
        let work = &mut self.work;
        // Commands that the limit dropped are older than the first one in the list.
        if work
            .commands
            .first()
            .is_none_or(|command| command.at < from)
        {
            work.dropped.commands = 0;
        }
        work.commands.retain(|command| command.at > from);
        self.failures.forget_before(from);
        work.since = if work.commands.is_empty() {
            Since::CompletedTask
        } else {
            Since::TaskInProgress
        };
    }

    fn add_request(&mut self, text: String, is_approved_plan: bool) {
        let work = &mut self.work;
        let turn = std::mem::replace(&mut work.turn, Turn::Open);
        if text.trim().is_empty() || is_for_tenter(&text) {
            return;
        }
        match turn {
            Turn::Ended => {
                work.requests.close(RequestState::Finished);
                self.failures.request_finished();
            }
            Turn::Interrupted => work.requests.close(RequestState::Interrupted),
            Turn::Open | Turn::Failed(_) => {}
        }
        work.progress.clear();
        let request = Request {
            text,
            question: take(&mut work.reply),
            state: RequestState::Open,
            is_approved_plan,
        };
        // A plan's rules are for that plan, and stay in it.
        if !request.is_plan() && work.requests.texts().next_back() != Some(&request.text) {
            work.instructions
                .retain(|rule| !is_overruled(rule, &request.text));
            for rule in instructions_in(&request.text, &work.instructions) {
                work.instructions.retain(|known| *known != rule);
                work.instructions.push(rule);
            }
            limit_instructions(&mut work.instructions);
        }
        work.dropped.prompts += usize::from(work.requests.add(request));
    }

    fn add_reply(&mut self, text: String) {
        let work = &mut self.work;
        if text.trim().is_empty() || text == work.reply {
            return;
        }
        let earlier = std::mem::replace(&mut work.reply, text);
        if !earlier.is_empty() {
            work.progress.push(earlier);
        }
        if work.progress.len() > MOST_PROGRESS {
            work.progress.remove(1);
        }
    }

    fn add_command(&mut self, mut command: Command) {
        command.at = self.now;
        if command.failed.is_some() && (may_touch_files(&command.text) || !self.failures.is_empty())
        {
            let CommandLine { jobs, written, .. } = CommandLine::of(&command.text);
            self.add_written(written);
            if command.failed == Some(false) {
                let mended = self.failures.command_passed(&command.text, &jobs);
                self.work
                    .commands
                    .retain(|known| !mended.contains(&known.text));
                self.settle_files(&jobs);
            }
        }
        let work = &mut self.work;
        work.commands.retain(|known| known.text != command.text);
        work.commands.push(command);
        if work.commands.len() > MOST_COMMANDS {
            let stays = self.failures.is_of(&work.commands[0].text);
            work.commands.remove(usize::from(stays));
            work.dropped.commands += 1;
        }
    }

    fn add_written(&mut self, paths: Vec<String>) {
        let known = &mut self.work.written_by_commands;
        for path in paths {
            if !path.starts_with("/tmp/") {
                self.failures.file_changed(&path);
            }
            known.retain(|earlier| *earlier != path);
            known.push(path);
            known.drain(..known.len().saturating_sub(MOST_FILES));
        }
    }

    fn settle_files(&mut self, jobs: &[Job]) {
        let is_named = |file: &File, paths: &[String]| {
            let path = file.path.replace('\\', "/");
            paths
                .iter()
                .any(|named| path.ends_with(named) || path.contains(&format!("{named}/")))
        };
        for job in jobs {
            let files = self.work.files.iter_mut();
            if let Some(paths) = job.git("add") {
                self.staged = if paths.is_empty() {
                    Vec::new()
                } else {
                    [&self.staged, paths].concat()
                };
            } else if job.git("commit").is_some() {
                let staged = take(&mut self.staged);
                files.for_each(|file| {
                    file.seems_settled |= staged.is_empty() || is_named(file, &staged)
                });
            } else if job.program == "rm" || job.program == "mv" {
                let sources = &job.operands[..job
                    .operands
                    .len()
                    .saturating_sub(usize::from(job.program == "mv"))];
                files.for_each(|file| file.seems_settled |= is_named(file, sources));
            }
        }
    }

    fn add_file(&mut self, file: File) {
        self.failures.file_changed(&file.path);
        let work = &mut self.work;
        if is_plan_file(&file.path) {
            work.plan_file = (!file.deleted).then(|| file.path.clone());
        }
        work.files.retain(|known| known.path != file.path);
        work.files.push(file);
        if work.files.len() > MOST_FILES {
            let settled = work.files.iter().position(|file| file.seems_settled);
            work.files.remove(settled.unwrap_or(0));
            work.dropped.files += usize::from(settled.is_none());
        }
    }
}

/// A quick test, so that most commands need not be parsed.
fn may_touch_files(command: &str) -> bool {
    let is_relevant = |word: &str| {
        matches!(
            word,
            "commit"
                | "add"
                | "rm"
                | "mv"
                | "cp"
                | "tee"
                | "touch"
                | "sed"
                | "perl"
                | "-w"
                | "--write"
                | "--fix"
        ) || word.contains('>') && !word.starts_with("2>")
    };
    command.split_ascii_whitespace().any(is_relevant)
}

fn limit_instructions(instructions: &mut Vec<String>) {
    while instructions.len() > MOST_INSTRUCTIONS {
        let weak = instructions.iter().position(|rule| !is_emphatic(rule));
        instructions.remove(weak.unwrap_or(0));
    }
}

/// As in `docs/plans/login.md` or `03-PLAN.md`.
fn is_plan_file(path: &str) -> bool {
    let is_named = |stem: &str| {
        let last_parts = stem.rsplit(['/', '\\']).take(2);
        let mut words = last_parts.flat_map(|part| part.split(['-', '_', '.']));
        words.any(|word| word.eq_ignore_ascii_case("plan") || word == "plans")
    };
    path.strip_suffix(".md").is_some_and(is_named)
}

/// Whether the prompt is an approval. Repeated after a compaction, it would read as a new one.
fn is_for_tenter(prompt: &str) -> bool {
    let prompt = prompt.trim().trim_matches('`');
    !prompt.contains('\n')
        && ["tenter allow ", "tenter plan approve "]
            .iter()
            .any(|start| prompt.starts_with(start))
}
