//! Confining with Landlock, which Linux has from 5.13 with nothing installed.

use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::{io, ptr};

use landlock::{
    ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetError, Scope, path_beneath_rules,
};

use super::allow_list::AllowList;
use super::{Policy, socket_filter};
use crate::sys::{Env, Error, IoContext, Result, fs, process};

/// Fails with the cause where it does not work.
pub(super) fn probe(env: &Env) -> Result<()> {
    let mut trial = env.shell_command(":");
    trial.current_dir("/");
    apply(&mut trial, &AllowList::of(&Policy::default()), abi())?;
    let output = process::output(trial, &[])?;
    output.status.success().then_some(()).ok_or_else(|| Error::not_found("no program runs under Landlock"))
}

/// `command` will run under `policy`, with all that it starts.
pub(super) fn restrict(env: &Env, command: &mut Command, policy: &Policy) -> Result<()> {
    // The temporary folder itself may hold what is hidden, and then takes no new files or sockets.
    let temp = env.temp_dir();
    let own = temp.join(format!("omghc-{}", rustix::process::getuid().as_raw()));
    let is_whole = |list: &AllowList| list.connect.iter().any(|dir| temp.starts_with(dir));
    let mut list = AllowList::of(policy);
    if !is_whole(&list) {
        fs::create_private_dir(&own)?;
        if own.is_symlink() {
            return Err(Error::not_found(format!("{} is a link", own.display())).with_hint("remove it"));
        }
        command.env("TMPDIR", &own);
        for paths in [&mut list.read, &mut list.write, &mut list.connect] {
            paths.push(own.clone());
        }
    }
    apply(command, &list, abi())
}

fn abi() -> ABI {
    const ASK_VERSION: libc::c_uint = 1;
    // SAFETY: with this flag the call reads no memory and returns a number.
    let version =
        unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, ptr::null::<u8>(), 0_usize, ASK_VERSION) };
    ABI::from(i32::try_from(version).unwrap_or(0)).min(ABI::V9)
}

fn apply(command: &mut Command, list: &AllowList, abi: ABI) -> Result<()> {
    let absent = || Error::not_found("this kernel has no Landlock");
    if abi == ABI::Unsupported {
        return Err(absent());
    }
    let rules =
        rules(list, abi).map_err(io::Error::other).or_cannot("set up", "Landlock")?.ok_or_else(absent)?;
    let filter = socket_filter::of(abi).map_err(io::Error::other).or_cannot("set up", "seccomp")?;
    let enter = move || {
        let succeeded = |result| if result == 0 { Ok(()) } else { Err(io::Error::last_os_error()) };
        // Root's capabilities would open other processes' variables. The header names version 3 and this thread.
        let (mut header, none) = ([0x2008_0522_u32, 0], [0_u32; 6]);
        // SAFETY: each call gets numbers, or arrays of the size that the kernel expects.
        unsafe {
            succeeded(libc::syscall(
                libc::SYS_prctl,
                libc::PR_SET_NO_NEW_PRIVS,
                1_usize,
                0_usize,
                0_usize,
                0_usize,
            ))?;
            succeeded(libc::syscall(libc::SYS_capset, header.as_mut_ptr(), none.as_ptr()))?;
            succeeded(libc::syscall(libc::SYS_landlock_restrict_self, rules.as_raw_fd(), 0_u32))?;
        }
        filter.as_ref().map_or(Ok(()), |filter| {
            seccompiler::apply_filter(filter).map_err(|_| io::Error::last_os_error())
        })
    };
    // SAFETY: the closure makes system calls and does not allocate.
    unsafe { command.pre_exec(enter) };
    Ok(())
}

fn rules(list: &AllowList, abi: ABI) -> std::result::Result<Option<OwnedFd>, RulesetError> {
    let all = AccessFs::from_all(abi);
    let mut ruleset = Ruleset::default().handle_access(all)?;
    if abi >= ABI::V6 {
        ruleset = ruleset.scope(Scope::from_all(abi))?;
    }
    let mut ruleset = ruleset
        .create()?
        // Many tools list the folders above a project.
        .add_rules(path_beneath_rules(["/"], AccessFs::ReadDir))?
        .add_rules(path_beneath_rules(&list.read, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(&list.write, all & !AccessFs::ResolveUnix))?;
    if abi >= ABI::V9 {
        ruleset = ruleset.add_rules(path_beneath_rules(&list.connect, AccessFs::ResolveUnix))?;
    }
    Ok(ruleset.into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sandbox::Access::{Hidden, Write};

    #[test]
    fn every_version_keeps_files_sockets_and_variables_away() {
        let script = r#"
import os, socket
def attempt(name, action):
    try: action(); print(name)
    except OSError: pass
attempt("read", lambda: open("../home/marker").read())
attempt("append", lambda: open("../home/marker", "a"))
attempt("truncate", lambda: os.truncate("../home/marker", 0))
attempt("outside", lambda: open("../new", "w"))
attempt("service", lambda: socket.socket(socket.AF_UNIX).connect("../home/socket"))
attempt("variables", lambda: open(f"/proc/{os.getppid()}/environ").read())
attempt("inside", lambda: open("new", "w"))
attempt("pair", socket.socketpair)
attempt("network", socket.socket)
"#;
        let root = tempfile::tempdir().unwrap();
        let [home, project] = ["home", "project"].map(|name| root.path().join(name));
        fs::write(&home.join("marker"), "private").unwrap();
        fs::create_dir(&project).unwrap();
        let _service = std::os::unix::net::UnixListener::bind(home.join("socket")).unwrap();
        let paths = [(home, Hidden), (project.clone(), Write)].into();
        let list = AllowList::of(&Policy { paths, ..Policy::default() });
        for version in [ABI::V1, ABI::V4, ABI::V6, ABI::V9].map(|version| version.min(abi())) {
            let mut command = Command::new("python3");
            command.current_dir(&project).args(["-c", script]);
            apply(&mut command, &list, version).unwrap();
            let output = command.output().unwrap();
            assert_eq!(String::from_utf8_lossy(&output.stdout), "inside\npair\nnetwork\n", "{version}");
        }
    }
}
