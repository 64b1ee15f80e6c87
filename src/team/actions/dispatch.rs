//! Checking that a team can run on Actions, and starting it.

use super::refs::{Refs, STATE};
use super::state::SharedState;
use super::{MAX_WAVE, watching, workflow};
use crate::config::Context;
use crate::delivery::{Github, Route};
use crate::project::secrets::Secrets;
use crate::run::{Budget, Record, RunEvent, Spent};
use crate::sys::{Error, ErrorKind, Git, Result, text};
use crate::team::lead::Leadership;
use crate::team::store::{Manifest, Phase, Remote, Status, Task, Team};

/// Made only when everything that the team needs is there.
pub(crate) struct Dispatcher<'a> {
    context: &'a Context,
    team: &'a Team,
    refs: Refs,
    github: Github,
    default_branch: String,
    waves: usize,
    pub(crate) warnings: Vec<String>,
}

impl Remote {
    /// For a new team, on the remote that its branch follows. `route` is that of its pull request.
    pub(crate) fn new(context: &Context, manifest: &Manifest, route: Option<Route>) -> Result<Self> {
        let base = manifest
            .base
            .as_ref()
            .ok_or_else(|| Error::usage("a team on Actions needs a git repository with a commit"))?;
        let git = Git::new(&context.env, &context.project.checkout);
        if !git.fields(&["ls-files", "-z", "--", ":(attr:filter=lfs)"])?.is_empty() {
            return Err(Error::usage(
                "a team on Actions can't carry files that are in Git LFS, and this repository has some",
            )
            .with_hint("run it on this machine, without `--engine actions`"));
        }
        let tip = base.commit.clone();
        let Some(route) = route else {
            return Ok(Self {
                name: Github::remote_of(&git, base.branch.as_deref()),
                tip,
                ..Self::default()
            });
        };
        if route.fork_owner.is_some() {
            return Err(Error::usage(format!(
                "a workflow in your fork can't open a pull request on {}",
                route.target
            ))
            .with_hint("leave `--pr` out, or run the team on this machine, without `--engine actions`"));
        }
        Ok(Self { name: route.target, pull_request: true, base_branch: route.base, tip, ..Self::default() })
    }
}

impl<'a> Dispatcher<'a> {
    /// Pushes nothing and spends nothing.
    pub(crate) fn check(context: &'a Context, team: &'a Team, manifest: &Manifest) -> Result<Self> {
        let remote = manifest.actions.clone().unwrap_or_default();
        let github = Github::open(context, &remote.name)?;
        let refs = Refs::new(context, team, &remote.name);
        let users = manifest.base.as_ref().and_then(|base| base.branch.as_deref());
        let base = remote.base_branch.as_deref().or(users).unwrap_or("HEAD");
        let listed = refs.git.run(&[
            "ls-remote",
            "--symref",
            "--",
            &remote.name,
            "HEAD",
            base,
            &team.branch(),
            &refs.ref_name(STATE),
        ])?;
        let has = |name: &str| listed.lines().any(|line| line.split('\t').nth(1) == Some(name));
        if !team.exists() && (has(&refs.ref_name(STATE)) || has(&format!("refs/heads/{}", team.branch()))) {
            return Err(Error::usage(format!("the remote has a team {} already", team.name))
                .with_hint("choose another name with `--team`"));
        }
        let default_branch =
            listed.lines().find_map(|line| line.strip_prefix("ref: refs/heads/")?.strip_suffix("\tHEAD"));
        let (default_branch, file) = Self::workflow_file(&refs, team, &remote.name, default_branch)?;
        if !workflow::may_use_copilot(&file) {
            return Err(Error::new(ErrorKind::Login, format!("{} lacks the permission `copilot-requests: write`", workflow::PATH))
                .with_hint("add it to the wave and gather jobs, or write the file anew with `omghc team workflow --force`"));
        }
        if remote.pull_request && base != "HEAD" && !has(&format!("refs/heads/{base}")) {
            return Err(Error::not_found(format!(
                "the remote has no branch {base} for a pull request to go to"
            ))
            .with_hint("push it first"));
        }
        github.check_access(remote.pull_request)?;
        github.check_workflow()?;
        refs.push_with(&["--dry-run", "--force"], &format!("{}:{}", remote.tip, refs.ref_name(STATE)))
            .map_err(|error| error.with_hint("a team on Actions needs the permission to push"))?;
        let lacks_source = file.contains(workflow::NEEDS_SOURCE) && !github.has_variable("OMGHC_SOURCE");
        let warning =
            "unless the runners have omghc, set its git URL with `gh variable set OMGHC_SOURCE --body URL`";
        let warnings = lacks_source.then(|| warning.to_owned()).into_iter().collect();
        Ok(Self { context, team, refs, github, default_branch, waves: workflow::waves_in(&file), warnings })
    }

    /// The remote's default branch and the file on it, which is the only one that GitHub dispatches.
    fn workflow_file(
        refs: &Refs,
        team: &Team,
        remote: &str,
        default_branch: Option<&str>,
    ) -> Result<(String, String)> {
        let missing = || {
            Error::not_found(format!("{} is not on the default branch of {remote}", workflow::PATH))
                .with_hint("write it with `omghc team workflow`, then commit and push it")
        };
        let branch = default_branch.ok_or_else(missing)?;
        let copy = format!("refs/omghc/default-branch/{}", team.name);
        refs.fetch_with(&[], &format!("+refs/heads/{branch}:{copy}"))?;
        let file = refs.git.run(&["cat-file", "blob", &format!("{copy}:{}", workflow::PATH)]);
        refs.git.run(&["update-ref", "-d", &copy])?;
        Ok((branch.to_owned(), file.map_err(|_| missing())?))
    }

    /// Pushes the team's state and starts the workflow. `spent` is what planning cost. Returns a line for the user.
    pub(crate) fn dispatch(&self, mut manifest: Manifest, budget: Budget, spent: Spent) -> Result<String> {
        let (team, name) = (self.team, &self.team.name);
        let _lead = Leadership::take(team, self.context)?;
        watching::refuse_live_runs(team, &self.github.live_runs(name)?)?;
        let mut remote = manifest.actions.clone().unwrap_or_default();
        remote.spent.usage += spent.usage;
        remote.budget = budget.or(remote.budget).or_default_credits(self.context);
        (remote.ending, remote.verified) = (None, false);
        remote.undelivered = None;
        remote.dispatched_at = Some(jiff::Timestamp::now());
        // No mail reaches a job, but every worker is given the goal.
        let told = watching::record(team, &manifest, &remote).told()?;
        manifest.goal.extend(told.iter().skip(manifest.told).flat_map(|message| ["\n\n", message]));
        manifest.told = told.len();
        manifest.actions = Some(remote.clone());
        team.import(&mut manifest)?;
        team.enter(Phase::Exec, "dispatched")?;
        crate::sys::fs::remove(&team.dir.join("dismissed"))?;
        // This machine's paths and sessions mean nothing there.
        let mut shared = manifest.clone();
        (shared.actions, shared.session, shared.working_directory) = (None, None, std::path::PathBuf::new());
        let mut state = SharedState::new(shared, remote);
        state.commit = self.refs.git.find_commit(&self.refs.ref_name(STATE))?;
        state.load(team)?;
        let resume = format!("`omghc team resume {name}` tries again");
        if !self
            .refs
            .push(STATE, &state.to_commit(&self.refs)?, state.commit.as_deref())
            .map_err(|error| error.with_hint(&resume))?
        {
            return Err(Error::new(
                ErrorKind::Busy,
                format!("team {name} has changed on the remote meanwhile"),
            )
            .with_hint(resume));
        }
        self.github.dispatch(name, &self.default_branch).map_err(|error| error.with_hint(resume))?;
        let record = watching::record(team, &state.manifest, &state.remote);
        let Record { id: run, mode, task, budget, .. } = record.clone();
        let start = RunEvent::Start { run, mode, task, resumed: record.log().exists(), budget };
        record.keep(&start.redacted(&Secrets::of(self.context)));
        let needed = waves_needed(&state.tasks)?;
        let more = if needed > self.waves {
            format!(
                "; the workflow has room for {}, and `omghc team resume {name}` then runs the next",
                self.waves
            )
        } else {
            String::new()
        };
        Ok(format!("team {name} is dispatched, with {} of tasks{more}", text::count(needed, "wave")))
    }
}

/// At most: a level of more tasks than a matrix holds takes several.
fn waves_needed(tasks: &[Task]) -> Result<usize> {
    let mut open: Vec<_> = tasks.iter().filter(|task| task.status == Status::Pending).cloned().collect();
    let ids: std::collections::HashSet<_> = open.iter().map(|task| task.id.clone()).collect();
    for task in &mut open {
        task.depends_on.retain(|id| ids.contains(id));
    }
    Ok(crate::tasks::levels(open.iter().map(Task::node))?.iter().map(|size| size.div_ceil(MAX_WAVE)).sum())
}
