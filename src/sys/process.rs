//! Starting programs. Every child of omghc is started here.

use std::io::Write;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::time::{Duration, Instant};

#[cfg(windows)]
use windows_sys::Win32::System::Threading::{CREATE_NEW_PROCESS_GROUP, CREATE_NO_WINDOW, CREATE_SUSPENDED};

use super::activity::Running;
use super::process_tree::{self, TAGS};
pub(crate) use super::process_tree::{stop_tagged, wake};
use super::{Cancel, Env, Error, ErrorKind, IoContext, Result, fs};

fn spawn(command: &mut Command) -> Result<Child> {
    command.spawn().or_cannot("start", command.get_program()).map_err(|error| {
        // The system reports a missing directory as it does a missing program.
        let gone = command.get_current_dir().filter(|dir| !dir.exists());
        gone.map_or(error, |dir| {
            Error::new(ErrorKind::Io, format!("the working directory {} is gone", dir.display()))
                .with_hint("create it again")
        })
    })
}

/// Starts a silent command away from the terminal. Its input closes when it is waited for, or when omghc ends.
#[cfg(not(any(windows, target_os = "macos")))]
pub(super) fn start_with_open_input(mut command: Command) -> Result<Child> {
    leave_terminal(&mut command);
    spawn(command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()))
}

/// Runs a short command to its end, with `input` on its stdin.
pub(crate) fn output(mut command: Command, input: &[u8]) -> Result<Output> {
    let stdin = if input.is_empty() { Stdio::null() } else { Stdio::piped() };
    let mut child = spawn(command.stdin(stdin).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    std::thread::scope(|scope| {
        if let Some(mut stdin) = child.stdin.take() {
            scope.spawn(move || stdin.write_all(input));
        }
        child.wait_with_output().or_cannot("run", command.get_program())
    })
}

/// Runs a command that must not stop halfway: neither Ctrl-C nor a kill of omghc reaches it. It holds `lock` too.
pub(crate) fn output_to_its_end(mut command: Command, lock: &super::Lock) -> Result<Output> {
    command.env_remove(TAGS).stdin(lock.share()?);
    leave_terminal(&mut command);
    captured(command, |mut command| spawn(&mut command)?.wait().or_cannot("run", command.get_program()))
}

/// Runs a command that prints little, with no terminal to ask questions at, until it ends or `cancel` stops it.
pub(crate) fn output_unattended(mut command: Command, cancel: &Cancel) -> Result<Output> {
    command.stdin(Stdio::null());
    captured(command, |command| Supervised::start(command, None)?.wait(cancel))
}

/// In files, which unlike pipes need no reader.
fn captured(mut command: Command, run: impl FnOnce(Command) -> Result<ExitStatus>) -> Result<Output> {
    let [stdout, stderr] = [(); 2].map(|()| tempfile::tempfile().or_cannot("create", "a temporary file"));
    let (stdout, stderr) = (stdout?, stderr?);
    let share = |file: &std::fs::File| file.try_clone().or_cannot("open", "a temporary file");
    command.stdout(share(&stdout)?).stderr(share(&stderr)?);
    let status = run(command)?;
    let read = |mut file: std::fs::File| {
        std::io::Seek::rewind(&mut file).or_cannot("read", "a program's output")?;
        fs::read_bytes(file, Path::new("a program's output"))
    };
    Ok(Output { status, stdout: read(stdout)?, stderr: read(stderr)? })
}

/// Gives a program the terminal until it ends.
pub(crate) fn interactive(mut command: Command) -> Result<ExitStatus> {
    end_with_parent(&mut command);
    spawn(&mut command)?.wait().or_cannot("run", command.get_program())
}

/// This program again, to be given arguments.
pub(crate) fn omghc(env: &Env) -> Result<Command> {
    Ok(env.command(std::env::current_exe().or_cannot("find", "the omghc program")?))
}

/// Starts a program that outlives this one and its terminal, with its output appended to `log`.
pub(crate) fn detach(mut command: Command, log: &Path) -> Result<Child> {
    command.env_remove(TAGS);
    detach_tagged(command, log)
}

/// As [`detach`], but the program is still stopped with a cancelled run that this process is part of.
pub(crate) fn detach_tagged(mut command: Command, log: &Path) -> Result<Child> {
    let log_file = fs::open_to_append(log)?;
    command.stdin(Stdio::null());
    command.stdout(log_file.try_clone().or_cannot("write", log)?).stderr(log_file);
    leave_terminal(&mut command);
    #[cfg(windows)]
    keep_own_pipes();
    spawn(&mut command)
}

/// `env` with a tag by which [`stop_tagged`] finds every program that is started from it.
pub(crate) fn tagged(env: &Env, owner: &str) -> Env {
    let tags: Vec<_> = env.var(TAGS).into_iter().chain([owner]).collect();
    env.clone().with_var(TAGS, tags.join(","))
}

/// A child that is stopped, with all that it started, unless it ends by itself first.
///
/// It also stops when omghc is killed. On Linux that happens as soon as the thread that started it ends.
#[derive(Debug)]
pub(crate) struct Supervised {
    pub(crate) child: Child,
    tag: String,
    ended: bool,
    #[cfg(unix)]
    watchdog: Option<Watchdog>,
    #[cfg(windows)]
    job: super::job::Job,
    _running: Running,
}

impl Supervised {
    /// `owner` is a tag that the caller has recorded, so that [`stop_tagged`] can find survivors later.
    pub(crate) fn start(command: Command, owner: Option<&str>) -> Result<Self> {
        // Only Linux tells a child of its parent's end.
        if cfg!(target_os = "linux") {
            Self::spawn(command, owner)
        } else {
            Self::start_with_watchdog(command, owner)
        }
    }

    fn spawn(mut command: Command, owner: Option<&str>) -> Result<Self> {
        let tag = uuid::Uuid::new_v4().simple().to_string();
        let inherited =
            command.get_envs().find(|(name, _)| *name == TAGS).and_then(|(_, tags)| tags?.to_str());
        let tags = inherited.into_iter().chain(owner).chain([tag.as_str()]).collect::<Vec<_>>().join(",");
        command.env(TAGS, tags);
        leave_terminal(&mut command);
        end_with_parent(&mut command);
        let running = Running::begin();
        #[cfg(unix)]
        let child = spawn(&mut command)?;
        #[cfg(windows)]
        let (child, job) = spawn_in_job(&mut command)?;
        Ok(Self {
            _running: running,
            child,
            #[cfg(windows)]
            job,
            tag,
            ended: false,
            #[cfg(unix)]
            watchdog: None,
        })
    }

    /// The same, and its whole process group is stopped if omghc is killed, which a shell would not pass on.
    #[cfg(unix)]
    pub(crate) fn start_with_watchdog(mut command: Command, owner: Option<&str>) -> Result<Self> {
        use std::os::unix::process::CommandExt;
        // It starts first, so that a kill finds it waiting. The second read ends when the pipe's other end closes.
        let script = r#"read -r group || exit; read -r _; kill -s TERM -- "-$group" && sleep 1 && kill -s KILL -- "-$group""#;
        let (input, pipe) = std::io::pipe().or_cannot("start", "a watchdog")?;
        let mut childs_end = pipe.try_clone().or_cannot("start", "a watchdog")?;
        let mut shell = Command::new("/bin/sh");
        shell.env_clear().current_dir("/").args(["-c", script]);
        shell.stdin(input).stdout(Stdio::null()).stderr(Stdio::null());
        leave_terminal(&mut shell);
        let watchdog = Watchdog { process: spawn(&mut shell)?, _pipe: pipe };
        // The child names its own group, since omghc may be killed the moment that it has started it.
        // SAFETY: the closure only makes system calls and does not allocate.
        unsafe { command.pre_exec(move || writeln!(childs_end, "{}", std::process::id())) };
        let mut process = Self::spawn(command, owner)?;
        process.watchdog = Some(watchdog);
        Ok(process)
    }

    /// The job object does a watchdog's work.
    #[cfg(windows)]
    pub(crate) fn start_with_watchdog(command: Command, owner: Option<&str>) -> Result<Self> {
        Self::spawn(command, owner)
    }

    /// Its status, if it has ended.
    pub(crate) fn status(&mut self) -> Result<Option<ExitStatus>> {
        let status = self.child.try_wait().or_cannot("wait for", "a child process")?;
        self.ended |= status.is_some();
        Ok(status)
    }

    pub(crate) fn wait(&mut self, cancel: &Cancel) -> Result<ExitStatus> {
        let start = Instant::now();
        loop {
            if let Some(status) = self.status()? {
                return Ok(status);
            }
            // Short commands are seen to end at once, and long ones cost little.
            cancel.sleep((start.elapsed() / 20).clamp(Duration::from_millis(1), Cancel::POLL))?;
        }
    }

    /// Stops it and whatever it started, even after its own end.
    pub(crate) fn stop(&mut self) {
        // While it lives, its children are known by their parent too.
        if cfg!(target_os = "macos") && !self.ended {
            process_tree::stop_tagged(&self.tag);
        }
        #[cfg(unix)]
        if !self.ended {
            // Copilot saves its session and ends its shell commands when asked nicely.
            process_tree::terminate_group(&self.child);
            let _ = self.wait(&Cancel::default().or_after(Some(process_tree::GRACE)));
        }
        // What has cleared its environment is still in the group.
        #[cfg(unix)]
        process_tree::terminate_group(&self.child);
        #[cfg(windows)]
        self.job.terminate();
        process_tree::stop_tagged(&self.tag);
        let _ = self.child.kill();
        let _ = self.child.wait();
        self.ended = true;
    }
}

impl Drop for Supervised {
    fn drop(&mut self) {
        if !self.ended {
            self.stop();
        }
    }
}

/// A shell that stops a process group when its pipe closes. Dropped, it ends without doing so.
#[cfg(unix)]
#[derive(Debug)]
struct Watchdog {
    process: Child,
    _pipe: std::io::PipeWriter,
}

#[cfg(unix)]
impl Drop for Watchdog {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// Ctrl-C then reaches omghc alone, and a child that wants a password fails instead of hanging.
#[cfg(unix)]
fn leave_terminal(command: &mut Command) {
    use std::os::unix::process::CommandExt;
    // SAFETY: the closure makes one system call and does not allocate.
    unsafe { command.pre_exec(|| Ok(rustix::process::setsid().map(drop)?)) };
}

#[cfg(windows)]
fn leave_terminal(command: &mut Command) {
    use std::os::windows::process::CommandExt;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

#[cfg(windows)]
fn spawn_in_job(command: &mut Command) -> Result<(Child, super::job::Job)> {
    use std::os::windows::process::CommandExt;
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW | CREATE_SUSPENDED);
    let mut child = spawn(command)?;
    let job = super::job::Job::around(&child).inspect_err(|_| drop(child.kill()));
    Ok((child, job.or_cannot("start", command.get_program())?))
}

/// A child inherits every handle that allows it, and whoever reads our output would wait for that child's end.
#[cfg(windows)]
fn keep_own_pipes() {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::Foundation::{HANDLE_FLAG_INHERIT, SetHandleInformation};
    for handle in [
        std::io::stdin().as_raw_handle(),
        std::io::stdout().as_raw_handle(),
        std::io::stderr().as_raw_handle(),
    ] {
        // SAFETY: it changes one flag of a handle, and fails on an invalid one.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
}

#[cfg(target_os = "linux")]
fn end_with_parent(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    use rustix::process::{Signal, getpid, getppid, set_parent_process_death_signal};
    let parent = getpid();
    let arrange = move || {
        set_parent_process_death_signal(Some(Signal::TERM))?;
        // A parent that died just before that call sends no signal.
        if getppid() == Some(parent) { Ok(()) } else { Err(rustix::io::Errno::SRCH.into()) }
    };
    // SAFETY: the closure makes two system calls and does not allocate.
    unsafe { command.pre_exec(arrange) };
}

#[cfg(not(target_os = "linux"))]
fn end_with_parent(_: &mut Command) {}
