//! The list of pages, kept between two marks in `index.md` so that people can write around it.

use super::index_marks::{END, SLUG, START, TITLE, around_list};
use super::{Page, folder};
use crate::project::store;
use crate::sys::{Project, Result, fs, text};

/// Rebuilds the index. Gives the number of pages, and a warning for each that can't be read.
pub(crate) fn refresh(project: &Project) -> Result<(usize, Vec<String>)> {
    if fs::list(&store::path(project, "wiki")?)?.is_empty() {
        return Ok((0, Vec::new()));
    }
    let _lock = store::lock(project, "wiki")?;
    let (pages, warnings) = folder::list(project)?;
    let file = match folder::find(project, SLUG)? {
        Some((_, file)) => folder::confined(project, &file)?,
        None => store::path(project, "wiki/index.md")?,
    };
    let saved = fs::read_verbatim(&file)?.unwrap_or_else(|| TITLE.to_owned());
    let old = saved.replace("\r\n", "\n");
    let appended = format!("{}\n\n", old.trim_end());
    let (before, after) = around_list(&old).unwrap_or((&appended, "\n"));
    let list: String = pages.iter().filter(|page| page.slug != SLUG).map(entry).collect();
    fs::rewrite(&file, &folder::with_line_ends_of(&saved, format!("{before}{START}\n{list}{END}{after}")))?;
    Ok((pages.len(), warnings))
}

fn entry(page: &Page) -> String {
    let plain = |words: &str| {
        let line = text::one_line(words, 200);
        line.chars()
            .flat_map(|c| "\\[]<>`*".contains(c).then_some('\\').into_iter().chain([c]))
            .collect::<String>()
    };
    let file = page.file.file_name().unwrap_or_default().to_string_lossy();
    let target = if file.contains([' ', '(', ')']) { format!("<{file}>") } else { file.into_owned() };
    let tags =
        if page.tags.is_empty() { String::new() } else { format!(" ({})", plain(&page.tags.join(", "))) };
    format!("- [{}]({target}){tags}\n", plain(&page.title))
}
