//! The host's task list, as the agent changes it.

use super::step::{Moment, Task};
use crate::tool::TaskState;

const MOST_TASKS: usize = 200;

#[derive(Default)]
pub struct TaskList {
    pub list: Vec<Task>,
    /// How many were lost to the limit.
    pub dropped: usize,
}

impl Task {
    pub(crate) fn is_open(&self) -> bool {
        matches!(self.state, TaskState::Pending | TaskState::InProgress)
    }
}

impl TaskList {
    /// Gives whether that completed the task.
    pub fn change(
        &mut self,
        now: Moment,
        id: String,
        subject: Option<String>,
        state: Option<TaskState>,
    ) -> bool {
        // A task without an id is matched by its subject.
        let is_it = |task: &Task| match task.id.as_str() {
            "" => Some(&task.subject) == subject.as_ref(),
            known => known == id,
        };
        let known = self.list.iter().rposition(is_it);
        let place = known.unwrap_or_else(|| {
            self.list.push(Task {
                id: String::new(),
                subject: String::new(),
                state: TaskState::Pending,
                began: 0,
            });
            self.list.len() - 1
        });
        let task = &mut self.list[place];
        let completes = known.is_some() && task.is_open() && state == Some(TaskState::Completed);
        if task.state != TaskState::InProgress {
            task.began = now;
        }
        task.id = id;
        task.state = state.unwrap_or(task.state);
        if let Some(subject) = subject {
            task.subject = subject;
        }
        if task.state == TaskState::Deleted {
            self.list.remove(place);
        }
        self.limit();
        completes
    }

    /// Gives whether that completed a task.
    pub fn replace(&mut self, now: Moment, mut tasks: Vec<Task>) -> bool {
        tasks.retain(|task| task.state != TaskState::Deleted);
        let mut completes = false;
        for place in 0..tasks.len() {
            let earlier = matching_old_task(&self.list, &tasks, place);
            let task = &mut tasks[place];
            completes |= !task.is_open() && earlier.is_some_and(Task::is_open);
            task.began = earlier
                .filter(|old| old.state == TaskState::InProgress)
                .map_or(now, |old| old.began);
        }
        self.list = tasks;
        self.dropped = 0;
        self.limit();
        completes
    }

    /// When the oldest task that is in progress began.
    pub fn oldest_start(&self) -> Option<Moment> {
        let running = self
            .list
            .iter()
            .filter(|task| task.state == TaskState::InProgress);
        running.map(|task| task.began).min()
    }

    fn limit(&mut self) {
        while self.list.len() > MOST_TASKS {
            let completed = self.list.iter().position(|task| !task.is_open());
            self.list.remove(completed.unwrap_or(MOST_TASKS));
            self.dropped += 1;
        }
    }
}

/// The old list's task that corresponds to `new[place]`: the one with its subject or, if it was
/// reworded, the one in its position.
fn matching_old_task<'a>(old: &'a [Task], new: &[Task], place: usize) -> Option<&'a Task> {
    let is_same = |task: &&Task| task.subject == new[place].subject;
    let is_gone = |task: &&Task| new.iter().all(|other| other.subject != task.subject);
    let in_place = old.get(place);
    in_place
        .filter(is_same)
        .or_else(|| old.iter().find(is_same))
        .or_else(|| in_place.filter(is_gone))
}
