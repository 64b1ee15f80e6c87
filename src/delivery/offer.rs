//! Opening a pull request on GitHub, and keeping it up to date. Only its own maker changes one.

use serde_json::Value;

use super::{Github, inert};
use crate::sys::{Result, text};

const TITLE_COLUMNS: usize = 72;
/// Stands in for a draft where a repository has none.
const UNFINISHED: &str = "WIP: ";

pub(crate) struct Offer<'a> {
    pub(crate) github: &'a Github,
    /// Tells the run or team that makes it from any other.
    pub(crate) maker: &'a str,
    pub(crate) branch: &'a str,
    pub(crate) fork_owner: Option<&'a str>,
    pub(crate) base: Option<&'a str>,
    pub(crate) title: &'a str,
    pub(crate) body: &'a str,
    pub(crate) is_done: bool,
}

/// Each has a URL.
pub(crate) enum Offered {
    Own(String),
    /// Someone else has opened one for the branch, and it was left as it is.
    Others(String),
}

impl Offer<'_> {
    /// For a maker that knows of no pull request. A kill may have come before it stored the URL.
    pub(crate) fn make(&self) -> Result<Offered> {
        let fields = "url,body,isCrossRepository,headRepositoryOwner";
        let listed =
            self.github.json(&["pr", "list", "--head", self.branch, "--limit", "1000", "--json", fields])?;
        let Some(found) = listed.as_array().into_iter().flatten().find(|found| self.is_from_branch(found))
        else {
            return self.open().map(Offered::Own);
        };
        let url = found["url"].as_str().unwrap_or_default().to_owned();
        if !found["body"].as_str().is_some_and(|body| body.contains(&self.mark())) {
            return Ok(Offered::Others(url));
        }
        self.update(&url).map(|()| Offered::Own(url))
    }

    /// `gh` lists the branches of that name in every fork.
    fn is_from_branch(&self, found: &Value) -> bool {
        let owner = found["headRepositoryOwner"]["login"].as_str().unwrap_or_default();
        self.fork_owner.map_or(found["isCrossRepository"] == false, |own| own.eq_ignore_ascii_case(owner))
    }

    fn mark(&self) -> String {
        format!("<!-- omghc {} -->", text::digest(self.maker))
    }

    fn marked_body(&self) -> String {
        format!("{}\n\n{}", self.body, self.mark())
    }

    fn open(&self) -> Result<String> {
        let title = inert::line(&text::one_line(&self.github.redact(self.title), TITLE_COLUMNS));
        let head = self.fork_owner.map_or(self.branch.to_owned(), |owner| format!("{owner}:{}", self.branch));
        let base = self.base.map(|base| format!("--base={base}"));
        let create = |prefix: &str, is_draft: bool| {
            let title = format!("--title={prefix}{title}");
            let mut args = vec!["pr", "create", "--head", &head, &title, "--body-file", "-"];
            args.extend(base.as_deref().into_iter().chain(is_draft.then_some("--draft")));
            self.github.run(&args, &self.marked_body())
        };
        let printed = match create("", !self.is_done) {
            Err(error) if error.to_string().contains("Draft pull requests are not supported") => {
                create(UNFINISHED, false)
            }
            other => other,
        }?;
        Ok(printed.lines().last().unwrap_or_default().to_owned())
    }

    pub(crate) fn update(&self, url: &str) -> Result<()> {
        let now = self.github.json(&["pr", "view", url, "--json", "title,isDraft"])?;
        let path = format!("repos/{{owner}}/{{repo}}/pulls/{}", url.rsplit('/').next().unwrap_or_default());
        let finished = now["title"].as_str().and_then(|title| title.strip_prefix(UNFINISHED));
        let title = finished.filter(|_| self.is_done).map(|title| format!("--raw-field=title={title}"));
        // Before 2.82, `gh pr edit` asks for a field that GitHub refuses.
        let mut args = vec!["api", &path, "--method=PATCH", "--field=body=@-"];
        args.extend(title.as_deref());
        self.github.run(&args, &self.marked_body())?;
        if self.is_done && now["isDraft"] != false {
            self.github.run(&["pr", "ready", url], "")?;
        }
        Ok(())
    }
}
