//! Finds the processes that omghc started, by a tag that they inherit.
//!
//! Process groups are not enough: Copilot gives each shell command a session of its own. Process ids are
//! not enough either: a recorded one may belong to a stranger by the time it is read.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use sysinfo::{Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind};

/// The variable that lists a process's tags, outermost first.
pub(super) const TAGS: &str = "OMGHC_PROCESS_TAGS";

/// How long a process has to end by itself before it is killed.
pub(super) const GRACE: Duration = Duration::from_secs(2);

/// Stops every other process that carries `tag`, and returns how many there were.
pub(crate) fn stop_tagged(tag: &str) -> usize {
    let start = Instant::now();
    let mut asked = HashSet::new();
    loop {
        let mut system = System::new();
        let wanted = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
        let alive: Vec<_> = system.processes().values().filter(|process| carries(process, tag)).collect();
        if alive.is_empty() || start.elapsed() > GRACE * 2 {
            return asked.len();
        }
        for process in alive {
            let cannot_be_asked = asked.insert(process.pid()) && process.kill_with(Signal::Term).is_none();
            if cannot_be_asked || start.elapsed() > GRACE {
                process.kill();
            }
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

fn carries(process: &Process, tag: &str) -> bool {
    let mut lists =
        process.environ().iter().filter_map(|var| var.to_str()?.strip_prefix(TAGS)?.strip_prefix('='));
    process.pid().as_u32() != std::process::id()
        && process.status() != ProcessStatus::Zombie
        && lists.any(|tags| tags.split(',').any(|carried| carried == tag))
}

#[cfg(unix)]
pub(super) fn terminate_group(leader: &std::process::Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    let _ = kill_process_group(Pid::from_child(leader), Signal::TERM);
}

/// Lets a suspended process go on. The caller knows from a lock that `pid` is still the one that it means.
pub(crate) fn wake(pid: u32) {
    let (mut system, pid) = (System::new(), sysinfo::Pid::from_u32(pid));
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[pid]), true, ProcessRefreshKind::nothing());
    if let Some(process) = system.process(pid).filter(|process| process.status() == ProcessStatus::Stop) {
        process.kill_with(Signal::Continue);
    }
}

/// Whether a lock file of git's in `checkout` may have a live owner.
pub(crate) fn is_git_running_in(checkout: &std::path::Path) -> bool {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    system.processes().values().any(|process| {
        ["git", "git.exe"].iter().any(|name| process.name() == *name)
            && process.cwd().is_some_and(|dir| dir.starts_with(checkout))
    })
}
