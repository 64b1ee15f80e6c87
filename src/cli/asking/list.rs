//! `omghc list`.

use serde_json::json;

use crate::catalog::{Catalog, Entry, Kind, Source};
use crate::cli::{Exit, output};
use crate::config::Context;

#[derive(Debug, clap::Args)]
pub(in crate::cli) struct Args {
    /// Print JSON
    #[arg(long)]
    json: bool,
    /// List only the skills
    #[arg(long)]
    skills_only: bool,
    /// List only the roles
    #[arg(long, visible_alias = "roles-only")]
    prompts_only: bool,
    /// List only the roles, which Copilot calls agents
    #[arg(long)]
    agents_only: bool,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Exit {
        let catalog = Catalog::open(context);
        let (entries, mut warnings) = catalog.entries();
        warnings.extend(
            catalog
                .names(Kind::Skill)
                .filter_map(|name| catalog.hidden_by(name, super::words::command(name).is_some())),
        );
        warnings.iter().for_each(output::warning);
        let all = !(self.skills_only || self.prompts_only || self.agents_only);
        let of = |kind, wanted: bool| {
            entries.iter().filter(|entry| entry.kind == kind && (all || wanted)).collect::<Vec<_>>()
        };
        let skills = of(Kind::Skill, self.skills_only);
        if self.json {
            let count = |kind| of(kind, true).len();
            let mut lists = json!({});
            for (name, kind, wanted) in [
                ("skills", Kind::Skill, self.skills_only),
                ("prompts", Kind::Role, self.prompts_only),
                ("agents", Kind::Role, self.agents_only),
            ] {
                if all || wanted {
                    lists[name] = json!(of(kind, true));
                }
            }
            lists["summary"] = json!({ "skills": count(Kind::Skill), "prompts": count(Kind::Role), "agents": count(Kind::Role) });
            output::pretty_json(&lists);
            return Exit::Done;
        }
        let roles = of(Kind::Role, self.prompts_only || self.agents_only);
        if !skills.is_empty() {
            output::line(format!("Skills ({})", skills.len()));
            output::table(skills.iter().map(|skill| [format!("${}", skill.name), about(skill)]));
        }
        if !roles.is_empty() {
            output::line(format!("{}Roles ({})", if skills.is_empty() { "" } else { "\n" }, roles.len()));
            output::table(roles.iter().map(|role| {
                let tier = context.settings.roles.get(&role.name).and_then(|own| own.tier).or(role.tier);
                [format!("${}", role.name), tier.map_or("", |tier| tier.name()).to_owned(), about(role)]
            }));
        }
        Exit::Done
    }
}

fn about(entry: &Entry) -> String {
    let source = match entry.source {
        Source::Project => "[project] ",
        Source::User => "[user] ",
        Source::Bundle => "",
    };
    format!("{source}{}{}", entry.description, if entry.read_only { " (read-only)" } else { "" })
}
