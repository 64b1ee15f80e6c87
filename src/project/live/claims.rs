//! Files that one member keeps the others from editing.

use std::path::PathBuf;

use super::{Board, Claim, Member, Origin, Process, name_of, overlap};
use crate::config::Context;
use crate::sys::{Error, ErrorKind, Result, text};

impl Claim {
    pub(crate) fn describe(&self, holder: &Member) -> String {
        let reason = self.reason.as_ref().map(|reason| format!(": {reason}")).unwrap_or_default();
        format!("{} is claimed by {}{reason}", self.path, holder.label)
    }
}

impl Board {
    /// The claim that covers `name`, in words, of a live member that is none of `allies`.
    pub(crate) fn obstacle(&self, allies: &[&str], name: &str) -> Option<String> {
        self.members.iter().filter(|member| !allies.contains(&member.id.as_str())).find_map(|holder| {
            let claim = holder.claims.iter().find(|claim| overlap(&claim.path, name))?;
            holder.is_live().then(|| claim.describe(holder))
        })
    }
}

impl Member {
    pub(crate) fn hold(&mut self, path: String, reason: Option<String>) {
        match self.claims.iter_mut().find(|claim| claim.path == path) {
            Some(claim) => claim.reason = reason.or(claim.reason.take()),
            None => self.claims.push(Claim { path, reason }),
        }
    }
}

/// Who ran this command, whose arguments are `args`: an agent's session, else the shell that started it.
pub(crate) fn caller(context: &Context, args: &[String]) -> Result<Member> {
    let mut board = Board::read(context)?;
    board.drop_the_dead();
    let session = context.env.var("COPILOT_AGENT_SESSION_ID");
    let named = board.members.iter().find(|member| Some(member.id.as_str()) == session);
    // An editor's terminal and a subagent's shell don't know their session.
    let announced = || board.members.iter().find(|member| member.announced.iter().any(|words| words == args));
    if let Some(member) = named.or_else(announced) {
        return Ok(member.clone());
    }
    let unknown = || Error::new(ErrorKind::Io, "cannot tell which process started omghc");
    if let Some(session) = session {
        let label = format!("session {}", text::head(session, 8));
        return Ok(Member::new(
            session.to_owned(),
            label,
            Origin::Copilot,
            Process::host().ok_or_else(unknown)?,
        ));
    }
    let shell = Process::parent().ok_or_else(unknown)?;
    let label = format!("the user's shell (process {})", shell.pid);
    Ok(Member::new(format!("shell-{}", shell.pid), label, Origin::Terminal, shell))
}

/// Claims all of `paths` or none, and gives their names.
pub(crate) fn claim(
    context: &Context,
    holder: &Member,
    paths: &[PathBuf],
    reason: Option<&str>,
) -> Result<Vec<String>> {
    let names = names(context, paths)?;
    let reason = reason.map(|reason| text::one_line(reason, 200)).filter(|reason| !reason.is_empty());
    Board::update(context, |board| {
        board.drop_the_dead();
        if let Some(obstacle) = names.iter().find_map(|name| board.obstacle(&[&holder.id], name)) {
            return Err(held_by_another(obstacle));
        }
        if board.member(&holder.id).is_none() {
            board.members.push(holder.clone());
        }
        if let Some(member) = board.member(&holder.id) {
            for name in &names {
                member.hold(name.clone(), reason.clone());
            }
        }
        Ok(())
    })?;
    Ok(names)
}

/// Ends the holder's claims on `paths` and below them, or on everything when there are none. Gives their names.
///
/// `force` ends other members' claims too.
pub(crate) fn release(
    context: &Context,
    holder: &Member,
    paths: &[PathBuf],
    force: bool,
) -> Result<Vec<String>> {
    let names = names(context, paths)?;
    let is_meant = |claim: &mut Claim| {
        names.is_empty()
            || names.iter().any(|name| name == "." || std::path::Path::new(&claim.path).starts_with(name))
    };
    Board::update(context, |board| {
        board.drop_the_dead();
        let members = board.members.iter_mut().filter(|member| force || member.id == holder.id);
        let ended = members.flat_map(|member| member.claims.extract_if(.., is_meant));
        let released: Vec<_> = ended.map(|claim| claim.path).collect();
        board.members.retain(|member| member.origin != Origin::Terminal || !member.claims.is_empty());
        match names.iter().find_map(|name| board.obstacle(&[&holder.id], name)) {
            Some(obstacle) if released.is_empty() => Err(held_by_another(obstacle)),
            _ => Ok(released),
        }
    })
}

fn held_by_another(obstacle: String) -> Error {
    Error::new(ErrorKind::Busy, obstacle).with_hint(
        "wait for the holder to finish; the user can end its claim with `omghc release --force PATH`",
    )
}

fn names(context: &Context, paths: &[PathBuf]) -> Result<Vec<String>> {
    let name = |path: &PathBuf| {
        name_of(context, &context.env.cwd().join(path)).ok_or_else(|| {
            Error::usage(format!("{} is outside {}", path.display(), context.project.checkout.display()))
        })
    };
    paths.iter().map(name).collect()
}
