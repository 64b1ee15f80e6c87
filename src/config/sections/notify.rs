use serde::Deserialize;

use crate::config::Key;

pub(super) const KEYS: &[Key] = &[
    Key::user("notify.slack_webhook", "", "The URL of a Slack webhook.")
        .or_variable("OMGHC_NOTIFY_SLACK_WEBHOOK")
        .secret(),
    Key::user("notify.discord_webhook", "", "The URL of a Discord webhook.")
        .or_variable("OMGHC_NOTIFY_DISCORD_WEBHOOK")
        .secret(),
];

#[derive(Debug, Clone, Default, Deserialize)]
pub(crate) struct Section {
    pub(crate) slack_webhook: Option<String>,
    pub(crate) discord_webhook: Option<String>,
}
