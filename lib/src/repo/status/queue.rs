//! A queue of jobs that can add more jobs. Threads start only once there is enough work.

use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// Starting a thread costs about as much as looking at 50 files.
const WORK_FOR_THREADS: usize = 400;
const MOST_THREADS: usize = 8;

struct Queue<Job> {
    state: Mutex<State<Job>>,
    has_changed: Condvar,
}

struct State<Job> {
    jobs: Vec<Job>,
    busy: usize,
    waiting: usize,
}

/// Runs `work` on `first`, and on each job that it adds to the list. `work` says how many files it
/// looked at. Each thread collects into an `Output` of its own.
pub fn run_all<Job: Send, Output: Default + Send>(
    first: Job,
    work: impl Fn(Job, &mut Output, &mut Vec<Job>) -> usize + Sync,
) -> Vec<Output> {
    let (mut jobs, mut output, mut done) = (vec![first], Output::default(), 0);
    while done < WORK_FOR_THREADS || jobs.len() < 2 {
        let Some(job) = jobs.pop() else {
            return vec![output];
        };
        done += work(job, &mut output, &mut jobs);
    }
    let queue = Queue {
        state: Mutex::new(State {
            jobs,
            busy: 0,
            waiting: 0,
        }),
        has_changed: Condvar::new(),
    };
    let drain = || {
        let (mut output, mut added) = (Output::default(), Vec::new());
        let mut state = queue.lock();
        loop {
            if let Some(job) = state.jobs.pop() {
                state.busy += 1;
                drop(state);
                work(job, &mut output, &mut added);
                state = queue.lock();
                state.busy -= 1;
                state.jobs.append(&mut added);
                if state.waiting > 0 && (state.jobs.len() > 1 || state.busy == 0) {
                    queue.has_changed.notify_all();
                }
            } else if state.busy == 0 {
                return output;
            } else {
                state.waiting += 1;
                state = (queue.has_changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
                state.waiting -= 1;
            }
        }
    };
    let threads = thread::available_parallelism().map_or(1, |count| count.get().min(MOST_THREADS));
    thread::scope(|scope| {
        // A thread that cannot be started leaves its share to the others.
        let start = |_| thread::Builder::new().spawn_scoped(scope, drain).ok();
        let helpers: Vec<_> = (1..threads).filter_map(start).collect();
        let mut outputs = vec![output, drain()];
        outputs.extend(helpers.into_iter().filter_map(|helper| helper.join().ok()));
        outputs
    })
}

impl<Job> Queue<Job> {
    fn lock(&self) -> MutexGuard<'_, State<Job>> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
