//! Messages to Slack and Discord webhooks.
