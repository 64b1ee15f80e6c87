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
        let alive = family(&system, |process| {
            carries(process, tag) || asked.contains(&(process.pid(), process.start_time()))
        });
        if alive.is_empty() || start.elapsed() > GRACE * 2 {
            return asked.len();
        }
        for process in alive {
            let cannot_be_asked = asked.insert((process.pid(), process.start_time()))
                && process.kill_with(Signal::Term).is_none();
            if cannot_be_asked || start.elapsed() > GRACE {
                process.kill();
            }
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// The marked processes and their kin. macOS hides the environment of its own programs, `sh` and `sleep` among them,
/// so one that shows no tags at all is known by its parent, or by a session that it shares with a marked process.
fn family(system: &System, is_marked: impl Fn(&Process) -> bool) -> Vec<&Process> {
    let own = system.process(sysinfo::Pid::from_u32(std::process::id()));
    let others = system.processes().values().filter(|process| {
        process.pid().as_u32() != std::process::id() && process.status() != ProcessStatus::Zombie
    });
    let (mut found, mut rest): (Vec<_>, Vec<_>) = others.partition(|process| is_marked(process));
    rest.retain(|process| process.environ().is_empty());
    let own_session = own.and_then(Process::session_id);
    let mut at = 0;
    while let Some(member) = found.get(at).copied() {
        let session =
            member.session_id().filter(|session| cfg!(target_os = "macos") && Some(*session) != own_session);
        let is_child = |process: &Process| {
            process.parent() == Some(member.pid()) && process.start_time() >= member.start_time()
        };
        found.extend(rest.extract_if(.., |process| {
            is_child(process) || session.is_some() && process.session_id() == session
        }));
        at += 1;
    }
    found
}

fn carries(process: &Process, tag: &str) -> bool {
    let mut lists =
        process.environ().iter().filter_map(|var| var.to_str()?.strip_prefix(TAGS)?.strip_prefix('='));
    lists.any(|tags| tags.split(',').any(|carried| carried == tag))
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

/// The folder of each running git.
pub(super) fn running_gits() -> Vec<std::path::PathBuf> {
    let mut system = System::new();
    let wanted = ProcessRefreshKind::nothing().without_tasks().with_cwd(UpdateKind::Always);
    system.refresh_processes_specifics(ProcessesToUpdate::All, true, wanted);
    let gits = system
        .processes()
        .values()
        .filter(|process| ["git", "git.exe"].iter().any(|name| process.name() == *name));
    gits.filter_map(|git| Some(git.cwd()?.to_owned())).collect()
}
