use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::team::{Team, now};
use super::{Remote, Task};
use crate::config::{Context, ModelRequest};
use crate::delivery::{Base, Issue, Landing, PullRequest};
use crate::run::Record;
use crate::sys::{CommitId, Project, Result, records};
use crate::tasks::{Item, TaskList};
use crate::verify::{Contract, CopySettings, Evidence, JudgeState};

/// The key under which a run stores its team's name.
pub(crate) const TEAM_KEY: &str = "team";

/// `team.json`.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Manifest {
    team_name: String,
    session_name: String,
    pub(crate) cli: String,
    /// The first worker's, and that of any worker that names none.
    pub(crate) role: String,
    #[serde(rename = "workingDirectory")]
    pub(crate) working_directory: PathBuf,
    #[serde(rename = "worktreePerWorker")]
    pub(crate) worktree_per_worker: bool,
    pub(crate) workers: Vec<Member>,
    pub(crate) created_at: String,
    /// The working directory, from its checkout's root.
    pub(crate) subdir: PathBuf,
    pub(crate) goal: String,
    /// The planner has yet to split the goal.
    pub(crate) needs_plan: bool,
    /// A list on its way into `tasks/`. Stored here first, so that a kill can't leave half of it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) incoming: Vec<Task>,
    /// By task: the commands that it must pass too. They are here because `team api` can change a task.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) task_checks: BTreeMap<String, Vec<String>>,
    /// The id of the run that holds its budget.
    pub(crate) run: Option<String>,
    /// The named session that the planner starts from, and that hears how the team ended.
    pub(crate) session: Option<String>,
    /// `None` for a team on this machine.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) actions: Option<Remote>,
    /// The new branch that a team on this machine delivers to, in place of the user's.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) branch: Option<String>,
    /// What a team on this machine ends with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) pull_request: Option<PullRequest>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) issue: Option<Issue>,
    pub(crate) base: Option<Base>,
    /// `None` in a team that another tool made.
    pub(crate) options: Option<Options>,
    /// Whether the checks passed before the work began.
    pub(crate) started_green: Option<bool>,
    /// What failed then, for the workers and the planner.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub(crate) first_failure: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) first_failing_tests: Vec<String>,
    /// For the tasks that are merged.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) evidence: Option<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) next_evidence: Option<NextEvidence>,
    /// The judge's memory of the whole, for a team that works in place.
    #[serde(skip_serializing_if = "super::task::is_default")]
    #[serde(rename = "standing")]
    pub(crate) judge_state: JudgeState,
    /// Each move of the user's branch, oldest first.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) landings: Vec<Landing>,
    /// A job on Actions leads it, in a checkout that is not the user's.
    #[serde(skip)]
    pub(crate) on_runner: bool,
    /// How many messages from `omghc tell` have become mail.
    pub(crate) told: usize,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(crate) struct Member {
    pub(crate) name: String,
    pub(crate) role: Option<String>,
    #[serde(flatten)]
    pub(crate) extra: Map<String, Value>,
}

/// For the batch that the team's branch is about to take.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct NextEvidence {
    pub(crate) commit: CommitId,
    pub(crate) evidence: Evidence,
}

/// Fixed when the team starts, so that a worker can't change them by editing the settings.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Options {
    #[serde(flatten)]
    pub(crate) contract: Contract,
    pub(crate) model: ModelRequest,
    pub(crate) max_fix_loops: u32,
    pub(crate) task_timeout_seconds: f64,
    pub(crate) no_merge: bool,
    #[serde(default)]
    pub(crate) no_commit_hooks: bool,
    #[serde(flatten)]
    pub(crate) copies: CopySettings,
    #[serde(flatten)]
    extra: Map<String, Value>,
}

impl Options {
    pub(crate) fn new(context: &Context, contract: Contract) -> Self {
        let settings = &context.settings.team;
        Self {
            contract,
            model: ModelRequest::default(),
            max_fix_loops: 3,
            task_timeout_seconds: settings.task_timeout.as_secs_f64(),
            no_merge: false,
            no_commit_hooks: false,
            copies: CopySettings::of(context),
            extra: Map::new(),
        }
    }
}

impl Manifest {
    /// Release 1.1.0 named it only in the pull request.
    pub(crate) fn new_branch(&self) -> Option<&str> {
        self.branch.as_deref().or(self.pull_request.as_ref().map(|request| request.branch.as_str()))
    }

    /// A few words for the work.
    pub(crate) fn title(&self) -> String {
        let subject =
            self.issue.as_ref().map_or_else(|| self.subject(&self.incoming), |issue| issue.title.clone());
        subject.lines().next().unwrap_or_default().to_owned()
    }

    /// For a team that starts in the context's directory.
    pub(crate) fn new(context: &Context, team: &Team) -> Self {
        let dir = dunce::canonicalize(context.env.cwd()).unwrap_or_else(|_| context.env.cwd().to_owned());
        Self {
            team_name: team.name.clone(),
            session_name: format!("omghc-{}", team.name),
            cli: "copilot".to_owned(),
            subdir: dir.strip_prefix(&context.project.checkout).map(PathBuf::from).unwrap_or_default(),
            working_directory: dir,
            worktree_per_worker: context.project.is_git,
            created_at: now(),
            ..Self::default()
        }
    }

    pub(crate) fn take_in(&mut self, list: &TaskList) {
        let task = |(item, rank): (&Item, u64)| {
            let Item { id, subject, description, depends_on, role, files, priority, .. } = item.clone();
            Task {
                id,
                subject,
                description,
                depends_on,
                role,
                files,
                rank: priority.map(|_| rank),
                ..Task::default()
            }
        };
        self.incoming = list.open().zip(0..).map(task).collect();
        self.task_checks = list
            .open()
            .filter(|item| !item.verify.is_empty())
            .map(|item| (item.id.clone(), item.verify.clone()))
            .collect();
        self.needs_plan = false;
    }

    /// What its run is called.
    pub(crate) fn subject(&self, tasks: &[Task]) -> String {
        if self.needs_plan || tasks.is_empty() {
            return self.goal.clone();
        }
        tasks.iter().take(20).map(|task| &*task.subject).collect::<Vec<_>>().join("; ")
    }

    pub(crate) fn role_of<'a>(&'a self, member: &'a Member) -> &'a str {
        member.role.as_deref().unwrap_or(&self.role)
    }

    /// `context` in the directory where the team started, or in its counterpart if the project has moved since.
    pub(crate) fn context(&self, context: &Context) -> Context {
        let mut context = context.clone();
        let project = Project::find(&self.working_directory);
        if self.working_directory.is_dir() && project.root == context.project.root {
            context.env = context.env.with_dir(&self.working_directory);
            context.project = project;
        } else if context.project.checkout.join(&self.subdir).is_dir() {
            context.env = context.env.with_dir(context.project.checkout.join(&self.subdir));
        }
        context
    }
}

impl Team {
    /// `None` for a team on this machine.
    pub(crate) fn remote(&self) -> Result<Option<Remote>> {
        Ok(self.manifest()?.and_then(|manifest| manifest.actions))
    }

    /// The run that holds its budget, unless that has been deleted.
    pub(crate) fn record(&self, project: &Project) -> Result<Option<Record>> {
        let Some(id) = self.manifest()?.and_then(|manifest| manifest.run) else { return Ok(None) };
        match Record::find(project, &id) {
            Err(error) if error.kind() == crate::sys::ErrorKind::NotFound => Ok(None),
            found => Ok(Some(found?)
                .filter(|record| record.state.get(TEAM_KEY).is_some_and(|name| *name == self.name))),
        }
    }

    /// `None` for a team that has only been given tasks, through `team api`.
    pub(crate) fn manifest(&self) -> Result<Option<Manifest>> {
        records::read(&self.dir.join("team.json"))
    }

    /// Whether another project has the team of this name and time, as the original of a duplicate does.
    pub(crate) fn is_also_in(&self, other: &Project, created_at: &str) -> bool {
        let file = other.state_dir().join(self.dir.file_name().unwrap_or_default()).join("team.json");
        let theirs = records::read::<Manifest>(&file).ok().flatten().or_else(|| records::backup(&file));
        theirs.is_some_and(|theirs| theirs.created_at == created_at)
    }

    /// For a team that is to be removed, whatever state it is in.
    pub(crate) fn replace_damaged_manifest(&self) -> Result<()> {
        if self.manifest().is_ok() {
            return Ok(());
        }
        self.write_manifest(&records::backup(&self.dir.join("team.json")).unwrap_or_default())
    }

    /// Only the holder of the leader's lock writes it.
    pub(crate) fn write_manifest(&self, manifest: &Manifest) -> Result<()> {
        self.project.runtime_dir("state")?;
        records::write(&self.dir.join("team.json"), manifest)
    }

    /// Stores the manifest, and moves its incoming tasks into the list.
    pub(crate) fn import(&self, manifest: &mut Manifest) -> Result<()> {
        let tasks = self.lock_tasks()?;
        self.write_manifest(manifest)?;
        if manifest.incoming.is_empty() {
            return Ok(());
        }
        for mut task in std::mem::take(&mut manifest.incoming) {
            if self.task(&task.id)?.is_none() {
                tasks.save(&mut task)?;
            }
        }
        self.write_manifest(manifest)
    }
}
