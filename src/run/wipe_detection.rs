//! What the user has in a checkout that git could not give back, and whether an agent has wiped it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ActiveRun, Checkpoints, Stop, StopReason};
use crate::sys::{IoContext, Result, fs, git_state_dir, records, text};
use crate::workspace::Delta;

/// Tells the hook which files the user had before the run.
pub(crate) const START_TREE: &str = "OMGHC_START_TREE";
const WIPING_VERBS: [&str; 6] = ["reset", "stash", "clean", "checkout", "restore", "switch"];

/// Stored from before a turn until its losses are counted, also after a kill.
#[derive(Serialize, Deserialize)]
pub(super) struct FilesAtRisk {
    head: Option<String>,
}

impl ActiveRun<'_> {
    fn git_log_dir(&self) -> PathBuf {
        let refs = self.record().refs;
        git_state_dir::dir(&self.context.project.root)
            .join("stakes")
            .join(refs.rsplit('/').next().unwrap_or_default())
    }

    /// Has git mark what the agent does in the reflog, and list the commands that it runs.
    pub(super) fn agents_vars(&self) -> Vec<(&'static str, String)> {
        let Some(checkpoints) = self.checkpoints() else { return Vec::new() };
        let mut vars = vec![
            ("GIT_REFLOG_ACTION", self.record().mark()),
            (START_TREE, format!("{}/0", checkpoints.refs)),
        ];
        vars.push(("GIT_TRACE", self.git_log_dir().join("git.log").to_string_lossy().into_owned()));
        vars
    }
}

/// Release 1.1.0 copied the ignored files here, and a kill in a turn has left them.
fn keep_older_backups(run: &ActiveRun, checkpoints: &Checkpoints) -> Result<()> {
    let copies = run.git_log_dir().join("ignored");
    if !copies.exists() {
        return Ok(());
    }
    let kept = checkpoints.backups.dir().join("ignored");
    fs::create_private_dir(checkpoints.backups.dir())?;
    std::fs::rename(&copies, &kept).or_cannot("keep", &copies)?;
    run.notice(format!(
        "your small ignored files from before the killed turn are kept in {}",
        kept.display()
    ));
    Ok(())
}

impl FilesAtRisk {
    pub(super) fn take(run: &ActiveRun, checkpoints: &Checkpoints) -> Result<Self, Stop> {
        let (git, dir) = (checkpoints.git()?, run.git_log_dir());
        if let Ok(Some(left)) = records::read::<Self>(&dir.join("stake.json")) {
            keep_older_backups(run, checkpoints)?;
            left.count_losses(run, checkpoints, &checkpoints.snapshots.take()?, None)?;
        }
        fs::create_private_dir(&dir)?;
        let head = run.step("first_head", || Ok(git.resolve("HEAD")?))?;
        let at_risk = Self { head };
        records::write(&dir.join("stake.json"), &at_risk)?;
        Ok(at_risk)
    }

    /// Stops the run if the agent's git has removed something of the user's. `now` is the latest snapshot, and
    /// `deleted` tells of the files that no snapshot has.
    pub(super) fn count_losses(
        self,
        run: &ActiveRun,
        checkpoints: &Checkpoints,
        now: &str,
        deleted: Option<String>,
    ) -> Result<(), Stop> {
        let (git, dir) = (checkpoints.git()?, run.git_log_dir());
        let log = fs::read_tail(&dir.join("git.log"), fs::MAX_FILE_BYTES)?;
        let commands = log.lines().filter_map(|line| Some(line.split_once("built-in: git ")?.1));
        let wiping: Vec<_> = commands
            .filter(|command| WIPING_VERBS.iter().any(|verb| command.split(' ').next() == Some(verb)))
            .collect();

        let mut losses = Vec::from_iter(deleted);
        if let Some(head) = self.head.filter(|_| !wiping.is_empty()) {
            // They are wiped where making them again would change something.
            let again = Delta::between(git, &head, &checkpoints.round(0)?)?.graft(git, &head, now)?;
            let mut wiped = checkpoints.snapshots.changed(now, &again.tree)?;
            if wiping.iter().any(|command| {
                command.starts_with("reset --hard") && !command.contains("--no-recurse-submodules")
            }) {
                wiped.extend(again.conflicts);
            }
            let known: Vec<String> = run.load("wiped")?.unwrap_or_default();
            wiped.retain(|path| !known.contains(path));
            if !wiped.is_empty() {
                losses.push(format!(
                    "your uncommitted work is gone from {}. `omghc undo` brings it back",
                    text::listed(&wiped, 8)
                ));
                run.save("wiped", &[known, wiped].concat())?;
            }
        }
        fs::remove_dir(&dir)?;
        match (wiping.first(), losses.join("; ")) {
            (_, losses) if losses.is_empty() => Ok(()),
            (None, losses) => {
                run.notice(losses);
                Ok(())
            }
            (Some(command), losses) => {
                let detail = format!("the agent ran `git {}`, and {losses}", text::one_line(command, 60));
                Err(Stop::new(StopReason::Disturbed, detail).with_hint("restore what you need"))
            }
        }
    }
}
