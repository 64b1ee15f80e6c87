use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;

use crate::config::Key;
use crate::sys::time;

pub(super) const KEYS: &[Key] = &[
    Key::shared("run.verify", "[]", "The commands that must pass. Empty: detect them."),
    Key::shared("run.check_timeout", "'15m'", "The time that one check may take."),
    Key::shared("run.protect", "[]", "Globs of files that a loop or team must leave unchanged."),
    Key::shared(
        "run.junit",
        "[]",
        "Globs of the JUnit XML files that the checks write, for other test runners.",
    ),
    Key::shared(
        "run.allow_old_failures",
        "false",
        "Finish even if tests that failed at the start still fail.",
    ),
    Key::shared("run.review", "true", "Have a fresh read-only reviewer approve work before it is done."),
    Key::user("run.review_bots", "[]", "The bots whose comments on a pull request go to the agent."),
    Key::user("run.escalate", "false", "Start loops and teams on the lightest tier, as `--escalate` does."),
    Key::user("run.max_iterations", "50", "A loop's rounds, unless `--max-iterations` is given."),
    Key::user(
        "run.max_credits",
        "500",
        "A run's AI credits, unless `--max-credits` is given; 0 is no limit.",
    ),
    Key::user("run.turn_timeout", "'2h'", "The time that one turn of a loop may take; 0 is no limit."),
    Key::user(
        "run.rate_limit_wait",
        "'60s'",
        "The first wait after a rate limit, and four times that after an outage. It doubles, up to 16 times this.",
    ),
    Key::user(
        "run.silence_timeout",
        "'10m'",
        "The time after which a model that sends nothing counts as an outage; 0 is no limit.",
    ),
    Key::shared("run.pipelines.*", "", "The stages of a named pipeline: see the workflows page."),
];

#[derive(Debug, Clone, Deserialize)]
pub(crate) struct Section {
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) verify: Vec<String>,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) check_timeout: Duration,
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) protect: Vec<String>,
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) junit: Vec<String>,
    pub(crate) allow_old_failures: bool,
    pub(crate) review: bool,
    #[serde(deserialize_with = "one_or_many")]
    pub(crate) review_bots: Vec<String>,
    pub(crate) escalate: bool,
    pub(crate) max_iterations: u32,
    /// `None` is no limit.
    #[serde(deserialize_with = "credit_limit")]
    pub(crate) max_credits: Option<f64>,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) turn_timeout: Duration,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) rate_limit_wait: Duration,
    #[serde(deserialize_with = "time::deserialize_seconds")]
    pub(crate) silence_timeout: Duration,
    #[serde(default)]
    pub(crate) pipelines: BTreeMap<String, Vec<Stage>>,
}

/// One step of a pipeline.
#[derive(Debug, Clone, serde::Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Stage {
    pub(crate) name: String,
    pub(crate) role: Option<String>,
    pub(crate) skill: Option<String>,
    pub(crate) prompt: Option<String>,
    /// Repeat the stage until it is declared done and the checks pass.
    #[serde(default)]
    pub(crate) check: bool,
}

fn credit_limit<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Option<f64>, D::Error> {
    let credits = f64::deserialize(source)?;
    if credits.is_finite() && credits >= 0.0 {
        Ok((credits > 0.0).then_some(credits))
    } else {
        Err(serde::de::Error::custom("expected a number of credits, or 0 for no limit"))
    }
}

fn one_or_many<'de, D: serde::Deserializer<'de>>(source: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "expected a string or a list of strings")]
    enum Strings {
        One(String),
        Many(Vec<String>),
    }
    Ok(match Strings::deserialize(source)? {
        Strings::One(one) => vec![one],
        Strings::Many(many) => many,
    })
}
