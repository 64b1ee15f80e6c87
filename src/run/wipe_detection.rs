//! What the user has in a checkout that git could not give back, and whether an agent has wiped it.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{ActiveRun, Checkpoints, Stop, StopReason};
use crate::sys::{IoContext, Result, fs, git_state_dir, records, text};
use crate::workspace::{self, Delta};

/// Tells the hook which files the user had before the run.
pub(crate) const START_TREE: &str = "OMGHC_START_TREE";
const MOST_FILES_WATCHED: usize = 1000;
const MOST_BYTES_COPIED: u64 = 5 << 20;
const WIPING_VERBS: [&str; 6] = ["reset", "stash", "clean", "checkout", "restore", "switch"];

/// Stored from before a turn until its losses are counted, also after a kill.
#[derive(Serialize, Deserialize)]
pub(super) struct FilesAtRisk {
    head: Option<String>,
    /// The ignored files that no tool would make again.
    ignored: Vec<String>,
}

impl ActiveRun<'_> {
    fn backup_dir(&self) -> PathBuf {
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
        vars.push(("GIT_TRACE", self.backup_dir().join("git.log").to_string_lossy().into_owned()));
        vars
    }
}

impl FilesAtRisk {
    pub(super) fn take(run: &ActiveRun, checkpoints: &Checkpoints) -> Result<Self, Stop> {
        let (git, dir) = (checkpoints.git()?, run.backup_dir());
        if let Ok(Some(left)) = records::read::<Self>(&dir.join("stake.json")) {
            left.count_losses(run, checkpoints, &checkpoints.snapshots.take()?)?;
        }
        fs::create_private_dir(&dir)?;
        let began = std::time::SystemTime::try_from(run.record().started_at).unwrap_or(std::time::UNIX_EPOCH);
        let mut ignored = workspace::ignored_since(git, &[], ..)?;
        ignored.retain(|path| {
            !path.split('/').rev().skip(1).any(|dir| !dir.starts_with('.') && workspace::may_be_built(dir))
        });
        // The user's are older than the run. The small ones at the top come first.
        let size = |path: &String| {
            let file = git.dir().join(path).metadata().ok()?;
            (file.created().or(file.modified()).ok()? < began).then_some(file.len())
        };
        let mut sized: Vec<_> =
            ignored.into_iter().filter_map(|path| Some((path.contains('/'), size(&path)?, path))).collect();
        sized.sort();
        sized.truncate(MOST_FILES_WATCHED);
        let mut room = MOST_BYTES_COPIED;
        for (_, bytes, path) in &sized {
            let Some(left) = room.checked_sub(*bytes) else { continue };
            room = left;
            let copy = dir.join("ignored").join(path);
            fs::create_parent(&copy)?;
            // One that can't be read is only watched.
            let _ = std::fs::copy(git.dir().join(path), copy);
        }
        let head = run.step("first_head", || Ok(git.resolve("HEAD")?))?;
        let at_risk = Self { head, ignored: sized.into_iter().map(|(.., path)| path).collect() };
        records::write(&dir.join("stake.json"), &at_risk)?;
        Ok(at_risk)
    }

    /// Stops the run if the agent's git has removed something of the user's. `now` is the latest snapshot.
    pub(super) fn count_losses(
        self,
        run: &ActiveRun,
        checkpoints: &Checkpoints,
        now: &str,
    ) -> Result<(), Stop> {
        let (git, dir) = (checkpoints.git()?, run.backup_dir());
        let log = fs::read_tail(&dir.join("git.log"), fs::MAX_FILE_BYTES)?;
        let commands = log.lines().filter_map(|line| Some(line.split_once("built-in: git ")?.1));
        let wiping: Vec<_> = commands
            .filter(|command| WIPING_VERBS.iter().any(|verb| command.split(' ').next() == Some(verb)))
            .collect();

        let mut gone = self.ignored;
        gone.retain(|path| git.dir().join(path).symlink_metadata().is_err());
        let mut losses = Vec::new();
        if !gone.is_empty() {
            let kept = git_state_dir::dir(&run.context.project.root)
                .join("kept")
                .join(text::digest(uuid::Uuid::new_v4()));
            fs::create_private_dir(&kept)?;
            for path in gone.iter().filter(|path| dir.join("ignored").join(path).exists()) {
                fs::create_parent(&kept.join(path))?;
                std::fs::rename(dir.join("ignored").join(path), kept.join(path)).or_cannot("keep", path)?;
            }
            losses.push(format!(
                "ignored files of yours are gone: {}. Copies of the small ones are in {}",
                text::listed(&gone, 8),
                kept.display()
            ));
        }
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
                Err(Stop::new(StopReason::Disturbed, detail).with_hint("take back what you need"))
            }
        }
    }
}
