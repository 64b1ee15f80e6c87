//! Messages to Slack and Discord webhooks.

mod message;
mod post;

pub(crate) use message::{Message, Severity, Target};

use crate::config::Context;
use crate::project::secrets::Secrets;
use crate::sys::Result;

impl Target {
    /// A secret: never print or log it.
    fn url(self, context: &Context) -> Option<&str> {
        let settings = &context.settings.notify;
        let url = match self {
            Self::Slack => &settings.slack_webhook,
            Self::Discord => &settings.discord_webhook,
        };
        url.as_deref().map(str::trim).filter(|url| !url.is_empty())
    }

    pub(crate) fn is_set_up(self, context: &Context) -> bool {
        self.url(context).is_some()
    }
}

/// Posts to those of `targets` that have a webhook, all at once, and returns within five seconds.
pub(crate) fn send(context: &Context, targets: &[Target], message: &Message) -> Vec<(Target, Result<()>)> {
    let secrets = &Secrets::of(context);
    std::thread::scope(|scope| {
        let set_up = targets.iter().filter_map(|&target| Some((target, target.url(context)?)));
        let posts: Vec<_> = set_up
            .map(|(target, url)| {
                scope.spawn(move || (target, post::post(target, url, &message.body(target, secrets))))
            })
            .collect();
        posts.into_iter().filter_map(|post| post.join().ok()).collect()
    })
}

/// Tells every webhook that a run has ended, and gives a warning for each that failed.
pub(crate) fn run_ended(context: &Context, title: &str, message: &str, succeeded: bool) -> Vec<String> {
    let message = Message {
        title: Some(title.to_owned()),
        text: message.to_owned(),
        severity: if succeeded { Severity::Info } else { Severity::Warn },
    };
    let results = send(context, &Target::ALL, &message);
    results.into_iter().filter_map(|(_, result)| Some(result.err()?.to_string())).collect()
}
