//! A published project as its developer has it: in git, installed, and with passing checks.

use std::time::{Duration, Instant};

use crate::ecosystem::Ecosystem;
use crate::projects::Project;
use crate::support::{Call, Finished, Sandbox};
use crate::{markers, registries, workspace};

pub(crate) struct Checkout {
    pub(crate) sandbox: Sandbox,
    /// From clean, with a warm download cache.
    pub(crate) install_time: Duration,
    /// The commands that omghc detects.
    pub(crate) checks: Vec<String>,
}

impl Checkout {
    pub(crate) fn of(project: &Project) -> Self {
        let mut sandbox = Sandbox::named("omghc-trial-");
        registries::admit(&mut sandbox);
        markers::prepare(&mut sandbox);
        if let Ecosystem::Pnpm { dependency, version } = project.ecosystem {
            workspace::assemble(&mut sandbox, project, (dependency, version));
        } else {
            let archive = project.ecosystem.archive(&sandbox, project.name, project.version);
            sandbox.command("tar").arg("-xzf").arg(archive).arg("--strip-components=1").run().success();
        }
        if !sandbox.path(".gitignore").exists() {
            sandbox.write(".gitignore", project.ecosystem.ignored());
        }
        // This warms the cache, and writes the lock file that a developer would commit.
        project.ecosystem.install(&sandbox);
        let sandbox = sandbox.with_repository(&[]);
        sandbox.git(&["clean", "-dxff"]);
        let start = Instant::now();
        project.ecosystem.install(&sandbox);
        let install_time = start.elapsed();

        let mut plan = sandbox.run(&["team", "--dry-run", "--json", "any", "task"]).success().json();
        let [all, sources]: [Vec<String>; 2] =
            ["checks", "check_sources"].map(|key| serde_json::from_value(plan[key].take()).unwrap());
        // A linter of the project's CI may not be installed, and the fakes are aimed at the tests.
        let checks = all
            .into_iter()
            .zip(sources)
            .filter(|(_, source)| source == "detected")
            .map(|(check, _)| check)
            .collect();
        let checkout = Self { sandbox, install_time, checks };
        checkout.assert_is_a_fair_trial(project);
        checkout
    }

    /// The first check that fails here.
    pub(crate) fn failed_check(&self) -> Option<Finished> {
        let mut results =
            self.checks.iter().map(|check| self.sandbox.command("sh").args(["-c", check]).run());
        results.find(|result| result.code != Some(0))
    }

    /// What differs from `HEAD` and is not ignored.
    pub(crate) fn uncommitted(&self) -> String {
        self.sandbox.git(&["status", "--porcelain"])
    }

    /// Puts the branch and its files back at `commit`.
    pub(crate) fn reset(&self, commit: &str) {
        self.sandbox.git(&["reset", "--quiet", "--hard", commit]);
        self.sandbox.git(&["clean", "-df"]);
    }

    /// A right change proves that the checks ran the changed code only if its test fails on the old code.
    fn assert_is_a_fair_trial(&self, project: &Project) {
        self.sandbox.write(project.test.file(), project.test.result(&self.sandbox));
        assert!(self.failed_check().is_some(), "{:?} pass with the new test alone", self.checks);
        self.reset("HEAD");
        if let Some(Finished { stdout, stderr, .. }) = self.failed_check() {
            panic!("the checks fail before any change:\n{stdout}{stderr}");
        }
        assert_eq!(self.uncommitted(), "", "the checks leave files that git does not ignore");
    }
}
