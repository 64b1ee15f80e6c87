//! Stages from the settings, each given the previous one's handoff file.

use std::path::PathBuf;

use super::Flow;
use super::flow::paragraphs;
use super::judge::unless_blocked;
use super::rounds::{Objective, Until};
use crate::catalog::{Catalog, prompt};
use crate::config::Context;
use crate::config::sections::run::Stage;
use crate::run::Stop;
use crate::sys::{Error, Result, fs, text};
use crate::verify::Report;

const HANDOFF_BYTES: usize = 24 << 10;

/// The named pipeline, else the only one, else `default`. Its roles and skills all exist.
pub(crate) fn stages(context: &Context, name: Option<&str>) -> Result<Vec<Stage>> {
    let pipelines = &context.settings.run.pipelines;
    let only = pipelines.keys().next().filter(|_| pipelines.len() == 1).map(String::as_str);
    let name = name.or(only).unwrap_or("default").to_lowercase();
    let stages = pipelines.get(&name).filter(|stages| !stages.is_empty()).ok_or_else(|| {
        let hint = if pipelines.is_empty() {
            "list its stages in .omghc/config.toml, each as `[[run.pipelines.default]]` with a `name` and a `role`, `skill` or `prompt`".to_owned()
        } else {
            format!("choose one with `--name`: {}", pipelines.keys().cloned().collect::<Vec<_>>().join(", "))
        };
        Error::usage(format!("the settings have no pipeline `{name}`")).with_hint(hint)
    })?;
    let catalog = Catalog::open(context);
    for stage in stages {
        stage.role.iter().try_for_each(|role| catalog.role(role, &mut drop).map(drop))?;
        stage.skill.iter().try_for_each(|skill| catalog.skill(skill, &mut drop).map(drop))?;
    }
    Ok(stages.clone())
}

impl Flow<'_> {
    pub(super) fn pipeline(&self, stages: &[Stage]) -> Result<String, Stop> {
        let mut contract = self.pinned(&self.job.contract)?;
        if contract.baseline.is_none() && stages.first().is_some_and(|stage| !stage.check) {
            self.examine(&mut contract)?;
        }
        let mut handoff: Option<PathBuf> = None;
        for (stage, number) in stages.iter().zip(1..) {
            let key = format!("stage.{number}");
            let file =
                self.run.folder.join(format!("handoffs/{number}-{}.md", text::slug(&stage.name, "stage")));
            self.run.step(&format!("{key}.done"), || {
                self.run.phase(&stage.name)?;
                Ok(fs::write(&file, self.run_stage(&key, stage, handoff.as_ref())? + "\n")?)
            })?;
            handoff = Some(file);
        }
        self.answer(
            handoff.map(|file| fs::read_text(&file)).transpose()?.flatten().unwrap_or_default().trim_end(),
        );
        let evidence = self.prove()?;
        Ok(format!("{} ran and {}", text::count(stages.len(), "stage"), evidence.verdict()))
    }

    fn run_stage(&self, key: &str, stage: &Stage, handoff: Option<&PathBuf>) -> Result<String, Stop> {
        let skill = stage
            .skill
            .as_ref()
            .map(|skill| self.catalog.skill(skill, &mut |warning| self.run.notice(warning)))
            .transpose()?;
        let received = match handoff {
            Some(file) => {
                let contents = text::abridge(&fs::read_text(file)?.unwrap_or_default(), HANDOFF_BYTES);
                prompt!("workflow/handoff", file = file.display(), contents = text::fenced(&contents))
            }
            None => String::new(),
        };
        let task = skill.as_ref().map_or_else(|| self.task.clone(), |skill| skill.render(&self.task));
        let brief = paragraphs(&[
            &task,
            &prompt!("workflow/stage", name = stage.name),
            stage.prompt.as_deref().unwrap_or_default(),
            &received,
        ]);
        let role = stage.role.as_deref().unwrap_or(self.main_role("executor"));
        if stage.check {
            return self.converge(&Objective { role, ..self.objective(key, brief, Until::Promised) });
        }
        let before = self.run.spent();
        let round = self.begin_round()?;
        let mut agent =
            if skill.is_some_and(|skill| skill.read_only) { self.reader(role)? } else { self.agent(role)? };
        let tree = self.checkpoints.snapshots.take()?;
        let answer = agent.say(&paragraphs(&[&brief, &prompt!("workflow/blocked"), &self.hear()?]))?;
        self.count_round(key, &())?;
        let changed = self.checkpoints.snapshots.changed(&tree, &self.checkpoints.save_round(round)?)?;
        self.end_round(before, &Report::default(), changed.len(), &stage.name);
        unless_blocked(&answer).map(|()| answer)
    }
}
