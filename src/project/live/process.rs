use serde::{Deserialize, Serialize};
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

const SHELLS: [&str; 8] = ["sh", "bash", "dash", "zsh", "fish", "pwsh", "powershell", "cmd"];

/// The process whose life is a session's. Hooks end at once, so none of them could hold a lock for it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Process {
    pub(crate) pid: u32,
    /// Tells it from a later process with the same id.
    started: u64,
}

struct Seen {
    process: Process,
    parent: Option<u32>,
    is_shell: bool,
}

impl Process {
    /// The one that started this process.
    pub(super) fn parent() -> Option<Self> {
        ancestors().next().map(|seen| seen.process)
    }

    /// The Copilot or editor that started this process, perhaps through shells.
    pub(crate) fn host() -> Option<Self> {
        ancestors().find(|seen| !seen.is_shell).map(|seen| seen.process)
    }

    pub(super) fn is_alive(self) -> bool {
        look_up(self.pid).is_some_and(|seen| seen.process == self)
    }
}

fn ancestors() -> impl Iterator<Item = Seen> {
    std::iter::successors(look_up(std::process::id()), |seen| look_up(seen.parent?)).skip(1).take(16)
}

fn look_up(pid: u32) -> Option<Seen> {
    let (mut system, id) = (System::new(), Pid::from_u32(pid));
    let wanted = ProcessRefreshKind::nothing().without_tasks();
    system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), false, wanted);
    let found = system.process(id).filter(|found| found.status() != ProcessStatus::Zombie)?;
    // Linux counts from the boot, whose time moves whenever the clock is set.
    let origin = if cfg!(target_os = "linux") { System::boot_time() } else { 0 };
    let name = found.name().to_string_lossy().to_lowercase();
    Some(Seen {
        process: Process { pid, started: found.start_time().saturating_sub(origin) },
        parent: found.parent().map(Pid::as_u32),
        is_shell: SHELLS.contains(&name.trim_end_matches(".exe")),
    })
}
