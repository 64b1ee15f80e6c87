//! The unresolved comments of a pull request's reviewers, and omghc's replies.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::open_pull_request::{OpenPullRequest, string};
use crate::sys::{Result, text};

const THREADS: &str = "reviewThreads(first: 50, after: $after) { pageInfo { hasNextPage endCursor }
    nodes { id isResolved path line comments(last: 100) { nodes { id body state author { __typename login } } } } }";
const REPLY: &str = "mutation($input: AddPullRequestReviewThreadReplyInput!) { addPullRequestReviewThreadReply(input: $input) { comment { id } } }";
/// Ends omghc's replies, which are made in the user's name.
const OWN_MARK: &str = "<!-- omghc -->";
const COMMENT_BYTES: usize = 8 << 10;

/// A thread with a comment that has had no reply from omghc.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Conversation {
    thread: String,
    /// The ids of the new comments.
    pub(crate) comments: Vec<String>,
    /// Its place, and every comment that may be taken.
    #[serde(skip)]
    pub(crate) text: String,
}

pub(crate) struct Comments {
    pub(crate) conversations: Vec<Conversation>,
    /// The authors whose comments were not taken.
    pub(crate) left_out: Vec<String>,
}

impl OpenPullRequest {
    /// Only those of people with write access and of `bots`, since anyone can comment.
    pub(crate) fn comments(&self, bots: &[String], answered: &[String]) -> Result<Comments> {
        let (_, threads) = self.read(THREADS, "/reviewThreads")?;
        let mut is_trusted = BTreeMap::new();
        let mut conversations = Vec::new();
        for thread in threads.iter().filter(|thread| thread["isResolved"] != true) {
            let line = thread["line"].as_u64().map(|line| format!(", line {line}")).unwrap_or_default();
            let mut said = vec![format!("In {}{line}:", string(&thread["path"]))];
            let mut new = Vec::new();
            for comment in thread["comments"]["nodes"].as_array().into_iter().flatten() {
                let (id, body) = (string(&comment["id"]), string(&comment["body"]));
                // A pending comment is the draft of a review.
                if body.trim_end().ends_with(OWN_MARK) || comment["state"] == "PENDING" {
                    continue;
                }
                let author = author_of(comment);
                if !*is_trusted.entry(author.clone()).or_insert_with(|| self.trusts(&author, bots)) {
                    continue;
                }
                said.push(format!("{author}: {}", text::abridge(&text::normalize(&body), COMMENT_BYTES)));
                if !answered.contains(&id) {
                    new.push(id);
                }
            }
            if !new.is_empty() {
                conversations.push(Conversation {
                    thread: string(&thread["id"]),
                    comments: new,
                    text: said.join("\n\n"),
                });
            }
        }
        is_trusted.retain(|_, is_trusted| !*is_trusted);
        Ok(Comments { conversations, left_out: is_trusted.into_keys().collect() })
    }

    /// A permission that GitHub will not tell is none.
    fn trusts(&self, author: &str, bots: &[String]) -> bool {
        if let Some(bot) = author.strip_suffix("[bot]") {
            return bots.iter().any(|named| named.trim().trim_end_matches("[bot]").eq_ignore_ascii_case(bot));
        }
        let answer = self.get(&format!("collaborators/{author}/permission")).unwrap_or_default();
        let answer: Value = serde_json::from_str(&answer).unwrap_or_default();
        matches!(answer["permission"].as_str(), Some("admin" | "write"))
    }

    pub(crate) fn reply(&self, conversation: &Conversation, words: &str) -> Result<()> {
        let body = format!("{words}\n\n{OWN_MARK}");
        let input = json!({ "pullRequestReviewThreadId": conversation.thread, "body": body });
        self.graphql(REPLY, &json!({ "input": input })).map(drop)
    }
}

/// A bot's name ends in `[bot]`, which no person's can.
fn author_of(comment: &Value) -> String {
    let login = comment["author"]["login"].as_str().unwrap_or("ghost");
    if comment["author"]["__typename"] == "Bot" {
        format!("{}[bot]", login.trim_end_matches("[bot]"))
    } else {
        login.to_owned()
    }
}
