//! Finds and reads the wiki's files.

use std::path::{Path, PathBuf};

use super::index_marks;
use super::page::Page;
use super::slug::{page_name, slug_of};
use crate::project::store;
use crate::sys::{Project, Result, fs};

/// Every page by slug, and a warning for each that can't be read.
pub(crate) fn list(project: &Project) -> Result<(Vec<Page>, Vec<String>)> {
    let mut pages = Vec::new();
    let warnings = each_page(project, &files(project)?, |page| pages.push(page));
    Ok((pages, warnings))
}

/// Gives a warning for each page that can't be read. A purely generated index is no page.
pub(super) fn each_page(
    project: &Project,
    files: &[(String, PathBuf)],
    mut visit: impl FnMut(Page),
) -> Vec<String> {
    let mut warnings = Vec::new();
    for (slug, file) in files {
        match load(project, slug.clone(), file) {
            Ok(page) if page.slug == index_marks::SLUG && index_marks::is_all_generated(&page) => {}
            Ok(page) => visit(page),
            Err(error) => warnings.push(error.to_string()),
        }
    }
    warnings
}

pub(super) fn files(project: &Project) -> Result<Vec<(String, PathBuf)>> {
    let named = fs::list(&store::path(project, "wiki")?)?.into_iter().filter_map(|file| {
        let name = page_name(file.file_name()?.to_str()?).filter(|name| !name.starts_with('.'))?;
        Some((slug_of(name), file))
    });
    let mut files: Vec<_> = named.collect();
    files.sort();
    Ok(files)
}

/// Only a listed file is ever opened, so no name can leave the folder.
pub(super) fn find(project: &Project, name: &str) -> Result<Option<(String, PathBuf)>> {
    let wanted = slug_of(page_name(name).unwrap_or(name));
    let matching = files(project)?.into_iter().filter(|(slug, _)| *slug == wanted);
    Ok(matching.max_by_key(|(_, file)| file.file_stem().is_some_and(|stem| stem == name)))
}

pub(super) fn confined(project: &Project, file: &Path) -> Result<PathBuf> {
    if file.is_symlink() { store::path(project, file) } else { Ok(file.to_owned()) }
}

pub(super) fn load(project: &Project, slug: String, file: &Path) -> Result<Page> {
    let text = fs::read_text(&confined(project, file)?)?.unwrap_or_default();
    Ok(Page::parse(slug, file, &text))
}

pub(super) fn with_line_ends_of(saved: &str, text: String) -> String {
    if saved.contains("\r\n") { text.replace('\n', "\r\n") } else { text }
}
