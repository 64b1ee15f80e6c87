//! Shows a team's plan at the terminal, and takes a yes, an edit or a no.

use crate::catalog::Catalog;
use crate::cli::{editor, output};
use crate::config::Context;
use crate::sys::{Cancel, Error, IoContext, Result, fs};
use crate::tasks::TaskList;

/// The plan to work on. `None` for a no, and at the end of input.
pub(in crate::cli) fn ask(
    context: &Context,
    mut plan: TaskList,
    cancel: &Cancel,
) -> Result<Option<TaskList>> {
    let dir = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
    let file = dir.path().join("plan.toml");
    fs::write(&file, plan.to_toml())?;
    output::table_on_stderr(plan.rows());
    loop {
        let answer = output::read_line_until("Start with this plan? [Y]es, [e]dit, [n]o: ", cancel);
        cancel.check()?;
        match answer.as_deref().unwrap_or("no").trim().to_lowercase().as_str() {
            "" | "y" | "yes" => return Ok(Some(plan)),
            "n" | "no" => return Ok(None),
            "e" | "edit" => {
                match editor::edit(&context.env, &file).and_then(|()| read_plan(context, &file)) {
                    Ok(edited) => plan = edited,
                    Err(error) => output::warning(format!(
                        "{error}. The plan stays as it was; `e` opens your edit again"
                    )),
                }
                output::table_on_stderr(plan.rows());
            }
            _ => {}
        }
    }
}

fn read_plan(context: &Context, file: &std::path::Path) -> Result<TaskList> {
    let plan = TaskList::parse(&fs::read_text(file)?.unwrap_or_default(), file)?;
    plan.check_roles(&Catalog::open(context))?;
    if plan.open().count() == 0 { Err(Error::usage("it has no open task")) } else { Ok(plan) }
}
