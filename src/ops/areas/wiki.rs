use serde_json::json;

use crate::ops::Kind::{Count, Document, List, Text, Words};
use crate::ops::{Area, Call, Envelope, Operation, Param, Reply};
use crate::project::wiki::{self, Draft, Found};
use crate::sys::{Error, Result, text};

const SLUG: Param = Param::required("slug", Text, "The page's name: lower-case letters, digits and hyphens");

pub(super) static AREA: Area = Area {
    name: "wiki",
    about: "Search and write the project's wiki",
    description: include_str!("../../../prompts/texts/tools/wiki.md"),
    envelope: Envelope::Data,
    is_offered: |_| true,
    operations: &[
        Operation::reads("search", "Find pages, best first", search)
            .taking(&[
                Param::required("query", Words, "The words to look for"),
                Param::flag("limit", Count, "The most pages to give (20)"),
            ])
            .served_as("wiki_search"),
        Operation::reads("list", "List the pages", list).served_as("wiki_list"),
        Operation::reads("read", "Show a page", read).taking(&[SLUG]).served_as("wiki_read"),
        Operation::writes("write", "Create or replace a page", write)
            .taking(&[
                SLUG,
                Param::required("title", Text, "The page's title"),
                Param::required("body", Document, "The page's Markdown"),
                Param::flag("tags", List, "The page's tags. Without it, the page keeps those that it has"),
            ])
            .served_as("wiki_write"),
        Operation::reads("lint", "Find broken links, orphans and bad front matter", lint)
            .served_as("wiki_lint"),
        Operation::writes("refresh", "Rebuild the index page", refresh).served_as("wiki_refresh"),
    ],
};

fn search(call: &Call) -> Result<Reply> {
    let query = call.filled("query").ok_or_else(|| Error::usage("there are no words to search for"))?;
    let Found { hits, pages_searched, warnings } =
        wiki::search(call.project(), query, call.limit(20, 1000)?)?;
    let reply = Reply::new(format!("No match in {}", text::count(pages_searched, "page"))).data(&hits);
    Ok(reply.table(hits.into_iter().map(|hit| [hit.slug, hit.title, hit.snippet])).warnings(warnings))
}

fn list(call: &Call) -> Result<Reply> {
    let (pages, warnings) = wiki::list(call.project())?;
    let reply = Reply::new("No pages yet. Add one with `omghc wiki write SLUG TITLE BODY`").data(&pages);
    Ok(reply
        .table(pages.into_iter().map(|page| [page.slug, page.title, page.tags.join(", ")]))
        .warnings(warnings))
}

fn read(call: &Call) -> Result<Reply> {
    let page = wiki::read(call.project(), call.text("slug"))?;
    let mut data = json!(page);
    data["body"] = page.body.as_str().into();
    let title = if page.body.trim_start().starts_with("# ") {
        String::new()
    } else {
        format!("# {}\n\n", page.title)
    };
    Ok(Reply::default().data(data).text(&(title + &page.body)).warnings(page.problems))
}

fn write(call: &Call) -> Result<Reply> {
    call.refuse_in_plan_mode()?;
    let title = call.filled("title").ok_or_else(|| Error::usage("the page needs a title"))?;
    let slug = call.text("slug");
    let file = wiki::write(
        call.project(),
        slug,
        &Draft { title, body: call.text("body"), tags: call.list("tags") },
    )?;
    Ok(Reply::new(format!("Saved {}", file.display()))
        .data(json!({ "slug": slug, "path": file.to_string_lossy() })))
}

fn lint(call: &Call) -> Result<Reply> {
    let issues = wiki::lint(call.project())?;
    let lines: Vec<_> = issues.iter().map(|issue| format!("{}: {}", issue.slug, issue.problem)).collect();
    Ok(Reply::new("No problems").data(json!({ "issues": issues })).text(&lines.join("\n")))
}

fn refresh(call: &Call) -> Result<Reply> {
    call.refuse_in_plan_mode()?;
    let (pages, warnings) = wiki::refresh(call.project())?;
    Ok(Reply::new(format!("Indexed {}", text::count(pages, "page")))
        .data(json!({ "pages": pages }))
        .warnings(warnings))
}
