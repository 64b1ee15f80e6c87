//! The session's place among the others in its checkout.

use std::path::PathBuf;
use std::time::Duration;

use jiff::Timestamp;

use super::Hook;
use crate::catalog::prompt;
use crate::copilot::Driver;
use crate::project::live::{self, Board, Member, Origin, Process};
use crate::run::background::TASK_CALLER;
use crate::sys::shell::Step;
use crate::sys::{Result, text, time};

/// A team sets it, to the worker's name, for workers that share the user's checkout.
const CLAIM_EDITS: &str = "OMGHC_CLAIM_EDITS";
const SEEN_PRECISION: Duration = Duration::from_mins(1);

/// What the others' work means for a change.
#[derive(Debug, Default)]
pub(super) struct Clash {
    pub(super) claim: Option<String>,
    pub(super) warnings: Vec<String>,
}

impl Hook<'_> {
    /// Changes the board, which this session joins first if it is not on it.
    fn on_board<T: Default>(&mut self, change: impl FnOnce(&mut Board, &str) -> T) -> T {
        let id = self.session.to_string();
        let changed = Board::update(&self.context, |board| {
            if board.member(&id).is_none() {
                board.members.extend(self.as_member());
            }
            let now = Timestamp::now();
            if let Some(member) =
                board.member(&id).filter(|member| time::age(member.seen_at, now) > SEEN_PRECISION)
            {
                member.seen_at = now;
            }
            Ok(change(board, &id))
        });
        self.attempt(changed).unwrap_or_default()
    }

    fn as_member(&self) -> Option<Member> {
        let id = self.session.to_string();
        let short = text::head(&id, 8);
        let (origin, label) = match (self.driver(), self.context.env.var(CLAIM_EDITS)) {
            (Some(Driver::Advisor), _) => return None,
            (Some(_), Some(worker)) => (Origin::Omghc, text::one_line(worker, 100)),
            (Some(Driver::Ask), _) => (Origin::Copilot, format!("`__` session {short}")),
            (Some(driver), _) => (Origin::Omghc, format!("omghc {} session {short}", driver.name())),
            (None, _) if self.is_in_cli() => (Origin::Copilot, format!("Copilot session {short}")),
            (None, _) => (Origin::Editor, format!("editor session {short}")),
        };
        Some(Member::new(id, label, origin, Process::host()?))
    }

    pub(super) fn join(&mut self) {
        let swept = Board::update(&self.context, |board| {
            board.drop_the_dead();
            Ok(())
        });
        self.attempt(swept);
        self.on_board(|_, _| ());
    }

    /// Its claims end with it.
    pub(super) fn leave(&mut self) {
        let id = self.session.to_string();
        let left = Board::update(&self.context, |board| {
            board.members.retain(|member| member.id != id);
            Ok(())
        });
        self.attempt(left);
    }

    fn names(&self, paths: &[PathBuf]) -> Vec<String> {
        paths.iter().filter_map(|path| live::name_of(&self.context, path)).collect()
    }

    /// An in-place worker takes its claims in the same step, so two can't both start on one file.
    pub(super) fn before_change(&mut self, paths: &[PathBuf]) -> Clash {
        let names = self.names(paths);
        if names.is_empty() {
            return Clash::default();
        }
        let claims_edits = self.driver().is_some() && self.context.env.var(CLAIM_EDITS).is_some();
        // A background task does its caller's work, so the caller's claims are for it too.
        let caller = self.context.env.var(TASK_CALLER).unwrap_or_default().to_owned();
        self.on_board(|board, id| {
            if let Some(claim) = names.iter().find_map(|name| board.obstacle(&[id, &caller], name)) {
                return Clash { claim: Some(claim), warnings: Vec::new() };
            }
            let warnings = board.others(id).filter(|other| other.id != caller).filter_map(|other| {
                let path = other
                    .edited
                    .iter()
                    .find(|edited| names.iter().any(|name| live::overlap(edited, name)))?;
                other.is_live().then(|| prompt!("hooks/shared-edit", path = path, holder = other.label))
            });
            let warnings = warnings.collect();
            if let Some(member) = board.member(id).filter(|_| claims_edits) {
                for name in names.into_iter().filter(|name| name != ".") {
                    member.hold(name, Some("it is editing it".to_owned()));
                }
            }
            Clash { claim: None, warnings }
        })
    }

    /// Lets `omghc claim` know whose it is, in a shell that is not told its session.
    pub(super) fn announce_claims(&mut self, steps: &[Step]) {
        let is_claim = |step: &&Step| {
            step.program == "omghc"
                && step.args.first().is_some_and(|verb| verb == "claim" || verb == "release")
        };
        let announced: Vec<_> = steps.iter().filter(is_claim).map(|step| step.args.clone()).collect();
        if !announced.is_empty() {
            self.on_board(|board, id| board.member(id).map(|member| member.announced = announced));
        }
    }

    /// Records the changes, and gives the user's messages if `listens`.
    pub(super) fn check_in(&mut self, changed: &[PathBuf], listens: bool) -> Vec<String> {
        let names = self.names(changed);
        let inbox = self.on_board(|board, id| {
            let Some(member) = board.member(id) else { return Vec::new() };
            names.into_iter().filter(|name| name != ".").for_each(|name| member.record_edit(name));
            if listens { std::mem::take(&mut member.inbox) } else { Vec::new() }
        });
        inbox.iter().map(|message| prompt!("hooks/told", text = message)).collect()
    }

    pub(super) fn withdraw_announcement(&mut self) {
        self.on_board(|board, id| board.member(id).map(|member| member.announced.clear()));
    }

    /// A line for each of the others.
    pub(super) fn others(&self) -> Result<Vec<String>> {
        let describe = |member: &Member| {
            let listed =
                |verb, paths: Vec<&str>| (!paths.is_empty()).then(|| format!("{verb} {}", paths.join(", ")));
            let claims = listed("claims", member.claims.iter().map(|claim| claim.path.as_str()).collect());
            let edits = listed("is editing", member.edited.iter().rev().map(String::as_str).collect());
            let doings: Vec<_> = claims.into_iter().chain(edits).collect();
            format!(
                "{} {}",
                member.label,
                if doings.is_empty() { "has edited nothing".to_owned() } else { doings.join(" and ") }
            )
        };
        let caller = self.context.env.var(TASK_CALLER).unwrap_or_default();
        Ok(Board::live_members(&self.context, &[&self.session.to_string(), caller])?
            .iter()
            .map(describe)
            .collect())
    }
}
