//! Finds broken links, orphans and bad front matter.

use std::collections::HashSet;

use pulldown_cmark::{Event, LinkType, Options, Parser, Tag};
use serde::Serialize;

use super::slug::{page_name, slug_of};
use super::{Page, folder, index_marks};
use crate::project::store;
use crate::sys::{Project, Result, fs};

#[derive(Debug, Serialize)]
pub(crate) struct Issue {
    pub(crate) slug: String,
    pub(crate) problem: String,
}

enum Link {
    Page(String),
    /// A path from the wiki's folder, or from the project's root if it starts with `/`.
    File(String),
}

pub(crate) fn lint(project: &Project) -> Result<Vec<Issue>> {
    let mut issues = Vec::new();
    let mut report = |slug: &str, problem: String| issues.push(Issue { slug: slug.to_owned(), problem });
    let dir = store::path(project, "wiki")?;
    for folder in fs::list(&dir)?.iter().filter(|path| path.is_dir()) {
        if fs::list(folder)?.iter().any(|file| file.to_str().and_then(page_name).is_some()) {
            report(
                &folder.file_name().unwrap_or_default().to_string_lossy(),
                "pages in a subfolder are not read: move them up".to_owned(),
            );
        }
    }

    let (mut slugs, mut pages) = (HashSet::new(), Vec::new());
    for (slug, file) in folder::files(project)? {
        if !slugs.insert(slug.clone()) {
            report(&slug, "two files have this slug: rename one".to_owned());
        }
        match folder::load(project, slug.clone(), &file) {
            Ok(page) => pages.push(page),
            Err(error) => report(&slug, error.to_string()),
        }
    }

    let mut linked = HashSet::new();
    for page in &pages {
        page.problems.iter().for_each(|problem| report(&page.slug, problem.clone()));
        for (written, link) in links(page) {
            let exists = match link {
                Link::Page(slug) if slug == page.slug => true,
                Link::Page(slug) => {
                    linked.insert(slug.clone());
                    slugs.contains(&slug) || dir.join(&written).exists()
                }
                Link::File(path) => {
                    path.strip_prefix('/').map_or(dir.join(&path), |path| project.root.join(path)).exists()
                }
            };
            if !exists {
                report(&page.slug, format!("broken link to {written}"));
            }
        }
    }
    // Where no page links to another, being unlinked says nothing about a page.
    for page in pages.iter().filter(|page| !linked.is_empty() && page.slug != index_marks::SLUG) {
        if !linked.contains(&page.slug) {
            report(
                &page.slug,
                "orphan: no page links to it; link it, or run `omghc wiki refresh`".to_owned(),
            );
        }
    }
    issues.sort_by(|a, b| a.slug.cmp(&b.slug));
    Ok(issues)
}

/// Each local link as it is written, and where it leads.
fn links(page: &Page) -> impl Iterator<Item = (String, Link)> {
    Parser::new_ext(&page.body, Options::ENABLE_WIKILINKS).filter_map(|event| {
        let Event::Start(Tag::Link { link_type, dest_url, .. } | Tag::Image { link_type, dest_url, .. }) =
            event
        else {
            return None;
        };
        let target = dest_url.split(['#', '?']).next()?.trim().replace("%20", " ");
        let name = target.trim_start_matches("./");
        let link = match (link_type, page_name(name)) {
            _ if name.is_empty() => return None,
            (LinkType::WikiLink { .. }, stem) => Link::Page(slug_of(stem.unwrap_or(name))),
            _ if link_type == LinkType::Email || name.contains(':') || name.starts_with("//") => return None,
            (_, Some(stem)) if !name.contains('/') => Link::Page(slug_of(stem)),
            _ if !name.contains(['/', '.']) => Link::Page(slug_of(name)),
            _ => Link::File(target.clone()),
        };
        Some((target, link))
    })
}
