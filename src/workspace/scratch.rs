//! A temporary folder and a port for one of several agents that work side by side.

use std::collections::BTreeSet;
use std::net::{Ipv4Addr, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use crate::sys::{Env, IoContext, Result, fs, text};

/// The folder goes when this is dropped.
#[derive(Debug)]
pub(crate) struct Scratch {
    dir: PathBuf,
    port: u16,
}

impl Scratch {
    /// The folder is named after `owner`, so that the next process clears away what a killed one left.
    pub(crate) fn new(env: &Env, owner: &Path) -> Result<Self> {
        // Short, because a socket's path has about 100 bytes.
        let dir =
            env.temp_dir().join(format!("omghc-{}", text::digest(owner.as_os_str().as_encoded_bytes())));
        fs::remove_dir(&dir)?;
        fs::create_private_dir(&dir)?;
        Ok(Self { dir, port: free_port().or_cannot("find", "a free port")? })
    }

    pub(crate) fn temp_vars(&self) -> [(&'static str, String); 3] {
        ["TMPDIR", "TMP", "TEMP"].map(|name| (name, self.dir.to_string_lossy().into_owned()))
    }

    pub(crate) fn vars(&self) -> impl Iterator<Item = (&'static str, String)> {
        self.temp_vars().into_iter().chain([("PORT", self.port.to_string())])
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir(&self.dir);
    }
}

fn free_port() -> std::io::Result<u16> {
    static GIVEN: Mutex<BTreeSet<u16>> = Mutex::new(BTreeSet::new());
    let mut given = GIVEN.lock().unwrap_or_else(PoisonError::into_inner);
    // Held open, so that the system offers another one next.
    let mut refused = Vec::new();
    loop {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        let port = listener.local_addr()?.port();
        if given.insert(port) {
            return Ok(port);
        }
        refused.push(listener);
    }
}
