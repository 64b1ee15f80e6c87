//! A team's refs under `refs/omghc/teams/NAME/`. Each is a commit that holds one JSON file, with the commits
//! that the file names as its parents, so that they travel with it.

use std::collections::BTreeSet;
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::config::Context;
use crate::delivery::commits::branch_ref;
use crate::project::secrets::{self, Secrets};
use crate::sys::{CommitId, Error, ErrorKind, Git, Result, fs, text};
use crate::team::store::Team;

pub(super) const STATE: &str = "state";
pub(super) const RESULTS: &str = "results/";

/// Gives git the job's token for this command alone, so that it is stored nowhere.
const TOKEN_HELPER: &str = r#"!f() { echo username=x-access-token; echo "password=$GH_TOKEN"; }; f"#;

pub(super) struct Refs {
    pub(super) git: Git,
    remote: String,
    prefix: String,
    secrets: Secrets,
}

impl Refs {
    pub(super) fn new(context: &Context, team: &Team, remote: &str) -> Self {
        let helper = context
            .env
            .var("GITHUB_SERVER_URL")
            .filter(|_| context.env.var("GH_TOKEN").is_some())
            .map(|server| format!("credential.{server}.helper"));
        let env =
            helper.iter().fold(context.env.clone(), |env, key| env.with_git_settings(&[(key, TOKEN_HELPER)]));
        Self {
            git: Git::new(&env, &context.project.checkout).signed_by_omghc(),
            remote: remote.to_owned(),
            secrets: Secrets::of(context),
            prefix: format!("refs/omghc/teams/{}/", team.name),
        }
    }

    pub(super) fn ref_name(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Makes the local refs the same as the remote's.
    pub(super) fn fetch(&self) -> Result<()> {
        self.fetch_with(&["--prune", "--no-prune-tags"], &format!("+{0}*:{0}*", self.prefix))
    }

    pub(super) fn fetch_with(&self, flags: &[&str], refspec: &str) -> Result<()> {
        let fetch = ["fetch", "--quiet", "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"];
        self.git.run(&[&fetch, flags, &["--", &self.remote, refspec]].concat()).map(drop)
    }

    /// Fetches a branch of the remote's, if it has it, and gives its commit.
    pub(super) fn fetch_branch(&self, branch: &str) -> Result<Option<CommitId>> {
        let listed = self.git.run(&["ls-remote", "--", &self.remote, &branch_ref(branch)])?;
        let Some((commit, name)) = listed.lines().next().and_then(|line| line.split_once('\t')) else {
            return Ok(None);
        };
        self.fetch_with(&[], name)?;
        Ok(Some(CommitId::new(commit)))
    }

    /// The name and commit of each ref that starts with `start`.
    pub(super) fn list(&self, start: &str) -> Result<Vec<(String, CommitId)>> {
        let listed =
            self.git.run(&["for-each-ref", "--format=%(refname) %(objectname)", &self.ref_name(start)])?;
        let refs = listed.lines().filter_map(|line| line.strip_prefix(&self.prefix)?.split_once(' '));
        Ok(refs.map(|(name, commit)| (name.to_owned(), CommitId::new(commit))).collect())
    }

    pub(super) fn read<T: DeserializeOwned>(&self, commit: &str) -> Result<T> {
        let file = format!("{commit}:data.json");
        serde_json::from_str(&self.git.run(&["cat-file", "blob", &file])?)
            .map_err(|cause| Error::corrupt(Path::new(&file), cause))
    }

    /// A commit that equals no other. Pushing an identical one would succeed for two jobs, whatever the lease.
    pub(super) fn commit<'a>(
        &self,
        data: &impl Serialize,
        parents: impl IntoIterator<Item = &'a CommitId>,
    ) -> Result<CommitId> {
        let mut data = serde_json::to_value(data).map_err(|cause| Error::new(ErrorKind::Io, cause))?;
        secrets::redact_fields(&mut data, &[], &|text| self.secrets.redact_certain(text));
        let json = serde_json::to_vec_pretty(&data).map_err(|cause| Error::new(ErrorKind::Io, cause))?;
        let blob = self.git.run_with_input(&["hash-object", "-w", "--stdin"], &json)?;
        let tree =
            self.git.run_with_input(&["mktree"], format!("100644 blob {blob}\tdata.json\n").as_bytes())?;
        let message = format!("omghc team data {}", uuid::Uuid::new_v4());
        let mut args = vec!["commit-tree", "--no-gpg-sign", "-m", &message, &tree];
        args.extend(
            parents.into_iter().collect::<BTreeSet<_>>().into_iter().flat_map(|parent| ["-p", parent]),
        );
        self.git.run(&args).map(CommitId::new)
    }

    /// Sets a ref on the remote if it is still at `expected`, where `None` is absent. Says whether this push won.
    pub(super) fn push(&self, name: &str, commit: &str, expected: Option<&str>) -> Result<bool> {
        let name = self.ref_name(name);
        let lease = format!("--force-with-lease={name}:{}", expected.unwrap_or_default());
        let Err(error) = self.push_with(&[&lease], &format!("{commit}:{name}")) else {
            return self.git.run(&["update-ref", &name, commit]).map(|_| true);
        };
        self.fetch()?;
        if self.git.find_commit(&name)?.as_deref() == expected { Err(error) } else { Ok(false) }
    }

    /// Without hooks or tags, which are meant for the user's own pushes.
    pub(super) fn push_with(&self, flags: &[&str], refspec: &str) -> Result<()> {
        let push = ["push", "--quiet", "--no-verify", "--no-follow-tags", "--no-recurse-submodules"];
        self.git.run(&[&push, flags, &["--", &self.remote, refspec]].concat()).map(drop)
    }

    /// Writes a ref to a file in `dir`, without what `known`, which is on the remote, already holds.
    pub(super) fn pack(&self, dir: &Path, name: &str, commit: &str, known: &str) -> Result<()> {
        fs::create_dir(dir)?;
        self.git.run(&["update-ref", &self.ref_name(name), commit])?;
        let file = dir.join(format!("{}.bundle", text::digest(name)));
        self.git
            .run(&[
                "bundle",
                "create",
                "--quiet",
                &file.to_string_lossy(),
                &self.ref_name(name),
                &format!("^{known}"),
            ])
            .map(drop)
    }

    /// The name and commit of each ref in the files in `dir`. An agent's job wrote them, so no ref is set here,
    /// and any but this team's results and state is left out. `warn` hears of a file that can't be read.
    pub(super) fn unpack(&self, dir: &Path, warn: &dyn Fn(String)) -> Result<Vec<(String, CommitId)>> {
        let mut found = Vec::new();
        for file in fs::list(dir)? {
            let listed = self
                .git
                .run(&["bundle", "unbundle", &file.to_string_lossy()])
                .map_err(|error| warn(error.to_string()))
                .unwrap_or_default();
            let refs = listed.lines().filter_map(|line| line.split_once(' '));
            let ours = refs.filter_map(|(commit, name)| {
                Some((name.strip_prefix(&self.prefix)?.to_owned(), CommitId::new(commit)))
            });
            found.extend(ours.filter(|(name, _)| name == STATE || name.starts_with(RESULTS)));
        }
        Ok(found)
    }
}
