//! Refuses by seccomp what an older Landlock can't.

use std::collections::BTreeMap;

use landlock::ABI;
use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter,
    SeccompRule,
};

/// On x86-64, each call has a second number with this bit.
const X32: i64 = 0x4000_0000;

/// `None` where Landlock needs no help. A filter can't read a socket's path, so it refuses every unix socket but a pair.
pub(super) fn of(abi: ABI) -> Result<Option<BpfProgram>, BackendError> {
    if abi >= ABI::V9 {
        return Ok(None);
    }
    let unix = u64::from(libc::AF_UNIX.unsigned_abs());
    let is_unix = SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, unix)?;
    let mut refused = BTreeMap::from([
        (libc::SYS_socket, vec![SeccompRule::new(vec![is_unix])?]),
        // It makes sockets without that call.
        (libc::SYS_io_uring_setup, Vec::new()),
    ]);
    if abi < ABI::V3 {
        refused.insert(libc::SYS_truncate, Vec::new());
    }
    if cfg!(target_arch = "x86_64") {
        refused.extend(refused.clone().into_iter().map(|(call, rules)| (call | X32, rules)));
    }
    let denial = SeccompAction::Errno(libc::EACCES.unsigned_abs());
    let filter =
        SeccompFilter::new(refused, SeccompAction::Allow, denial, std::env::consts::ARCH.try_into()?)?;
    filter.try_into().map(Some)
}
