//! One page's file: optional front matter, then Markdown.

use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::catalog::front_matter;
use crate::sys::{text, time};

const OWN_FIELDS: [&str; 4] = ["title", "slug", "tags", "updated_at"];

#[derive(Debug, Clone, Serialize)]
pub(crate) struct Page {
    pub(crate) slug: String,
    pub(crate) title: String,
    pub(crate) tags: Vec<String>,
    pub(crate) updated_at: String,
    #[serde(skip)]
    pub(crate) body: String,
    #[serde(skip)]
    pub(super) file: PathBuf,
    /// What is wrong with its front matter.
    #[serde(skip)]
    pub(crate) problems: Vec<String>,
}

impl Page {
    /// Never fails: a page with bad front matter can still be read and found.
    pub(super) fn parse(slug: String, file: &Path, text: &str) -> Self {
        let mut problems = Vec::new();
        let (fields, body) = front_matter::split(text).unwrap_or_else(|cause| {
            problems.push(cause);
            (Map::new(), text)
        });
        let field = |name| fields.get(name).and_then(scalar).filter(|value| !value.is_empty());
        if let Some(stated) = field("slug").filter(|stated| super::slug::slug_of(stated) != slug) {
            problems.push(format!("its front matter has the slug {stated:?}, which is not its file's name"));
        }
        if field("updated_at")
            .is_some_and(|at| at.parse::<jiff::civil::Date>().is_err() && at.parse::<Timestamp>().is_err())
        {
            problems.push("its `updated_at` is not a date".to_owned());
        }
        if fields.get("tags").is_some_and(Value::is_object) {
            problems.push("its `tags` are not a list".to_owned());
        }
        let heading = || Some(body.lines().find_map(|line| line.strip_prefix("# "))?.trim().to_owned());
        let modified = || Some(time::iso(file.metadata().ok()?.modified().ok()?.try_into().ok()?));
        Self {
            title: field("title").or_else(heading).unwrap_or_else(|| slug.clone()),
            slug,
            tags: tags(&fields),
            updated_at: field("updated_at").or_else(modified).unwrap_or_default(),
            body: body.to_owned(),
            file: file.to_owned(),
            problems,
        }
    }
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => Some(text.trim().to_owned()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

fn tags(fields: &Map<String, Value>) -> Vec<String> {
    match fields.get("tags") {
        Some(Value::Array(tags)) => tags.iter().filter_map(scalar).collect(),
        Some(Value::String(tags)) => tags.split(',').map(|tag| tag.trim().to_owned()).collect(),
        _ => Vec::new(),
    }
}

/// A page to write.
#[derive(Debug)]
pub(crate) struct Draft<'a> {
    pub(crate) title: &'a str,
    pub(crate) body: &'a str,
    /// `None` keeps the page's own.
    pub(crate) tags: Option<Vec<String>>,
}

impl Draft<'_> {
    /// The file's new text, with whatever else the front matter of `old` holds.
    pub(super) fn replacing(&self, old: &str, slug: &str, now: Timestamp) -> Result<String, String> {
        let (fields, old_body) = front_matter::split(old)?;
        let quote = |value: &str| Value::from(text::printable(value)).to_string();
        let tags: Vec<_> =
            self.tags.clone().unwrap_or_else(|| tags(&fields)).iter().map(|tag| quote(tag)).collect();
        // YAML would read `007` or `null` as something else.
        let is_plain =
            slug.contains(|c: char| c.is_alphabetic()) && !slug.starts_with(|c: char| !c.is_alphabetic());
        Ok(format!(
            "---\ntitle: {}\nslug: {}\ntags: [{}]\nupdated_at: {}\n{}---\n{}\n",
            quote(self.title),
            if is_plain { slug.to_owned() } else { quote(slug) },
            tags.join(", "),
            time::iso(now),
            other_fields(&old[..old.len() - old_body.len()]),
            text::normalize(self.body).replace('\0', "").trim_end(),
        ))
    }
}

/// The lines of a front matter block that are not omghc's, as they were written.
fn other_fields(block: &str) -> String {
    let mut keep = true;
    let lines = block.trim().lines().filter(|line| line.trim_end() != "---").filter(|line| {
        if let Some((name, _)) = line.split_once(':').filter(|_| !line.starts_with([' ', '\t', '-', '#'])) {
            keep = !OWN_FIELDS.contains(&name.trim().trim_matches(['"', '\'']).to_lowercase().as_str());
        }
        keep || line.starts_with('#')
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}
