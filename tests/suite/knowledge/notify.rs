use serde_json::json;

use super::webhook::Webhook;
use crate::support::{Call, Sandbox, assert_has, assert_lacks, wait_until};

fn sandbox_with(slack: Option<&Webhook>, discord: Option<&Webhook>) -> Sandbox {
    let mut sandbox = Sandbox::new();
    for (name, webhook) in [("SLACK", slack), ("DISCORD", discord)] {
        sandbox.set(&format!("OMGHC_NOTIFY_{name}_WEBHOOK"), webhook.map_or("", |webhook| &webhook.url));
    }
    sandbox
}

#[test]
fn each_service_gets_its_own_body_and_no_mention() {
    let (slack, discord) = (Webhook::working(), Webhook::start(&["204 No Content\r\n\r\n"]));
    let sandbox = sandbox_with(Some(&slack), Some(&discord));
    sandbox
        .run(&["notify", "--message", "<!channel> & @everyone", "--title", "CI", "--severity", "error"])
        .success();
    assert_eq!(
        slack.received()[0].1,
        json!({ "text": ":rotating_light: CI: &lt;!channel&gt; &amp; @everyone" })
    );
    let (head, body) = &discord.received()[0];
    assert_eq!(
        *body,
        json!({ "content": ":rotating_light: CI: <!channel> & @everyone", "allowed_mentions": { "parse": [] } })
    );
    assert_has(head, "user-agent: discordbot (https://");
}

#[test]
fn a_dry_run_shows_bodies_within_the_limits_and_sends_nothing() {
    let webhook = Webhook::working();
    let sandbox = sandbox_with(Some(&webhook), Some(&webhook));
    let shown = sandbox.run(&["notify", "--dry-run", "--json", "--message", &"&".repeat(5000)]).success();
    let [slack, discord] = [(0, "text"), (1, "content")]
        .map(|(at, field)| shown.json()["targets"][at]["body"][field].as_str().unwrap().to_owned());
    assert!(slack.chars().count() <= 4000 && slack.ends_with("&amp;…"), "{slack}");
    assert_eq!(discord.chars().count(), 2000);
    assert_lacks(&shown.stdout, "hush-hush");
    assert!(webhook.received().is_empty());
}

#[test]
fn a_rate_limit_is_waited_out_when_it_is_short() {
    let slack = Webhook::start(&["429 Slow\r\nRetry-After: 0\r\n\r\n", "200 OK\r\n\r\nok"]);
    let discord =
        Webhook::start(&["429 Slow\r\n\r\n{\"retry_after\":0.05}", "429 Slow\r\nRetry-After: 600\r\n\r\n"]);
    let sandbox = sandbox_with(Some(&slack), Some(&discord));
    sandbox
        .run(&["notify", "--message", "hi"])
        .exits(1)
        .stdout_has("Sent to slack")
        .stderr_has("discord webhook failed: HTTP 429");
    assert_eq!([slack.received().len(), discord.received().len()], [2, 2]);
}

#[test]
fn a_failure_is_not_repeated_and_never_shows_the_url() {
    let discord = Webhook::start(&["404 Gone\r\n\r\n"]);
    let mut sandbox = sandbox_with(None, Some(&discord));
    sandbox.set("OMGHC_NOTIFY_SLACK_WEBHOOK", "not a url/hush-hush");
    let failed =
        sandbox.run(&["notify", "--message", "hi"]).exits(1).stderr_has("HTTP 404").stderr_has("not an http");
    assert_lacks(&failed.stderr, "hush-hush");
    assert_eq!(discord.received().len(), 1);
}

#[test]
fn a_webhook_that_hangs_does_not_fail_the_work() {
    let sandbox = sandbox_with(Some(&Webhook::start(&[])), None);
    sandbox.stand_in_reviewer_alone();
    sandbox.op(&["goal", "create", "ship it"]);
    sandbox.run(&["goal", "complete"]).success().stdout_has("no answer in 5 seconds");
}

#[test]
fn a_project_cannot_set_a_webhook() {
    let (sandbox, webhook) = (Sandbox::new(), Webhook::working());
    let settings = format!("notify.slack_webhook = '{}'", webhook.url);
    sandbox.write(".omghc/config.toml", &settings);
    sandbox.run(&["notify", "--message", "hi"]).success().stderr_has("nothing was sent to slack");
    sandbox.settings(&settings);
    sandbox.run(&["notify", "--message", "hi"]).success();
    assert_eq!(webhook.received().len(), 1);
}

#[test]
fn a_list_sends_one_message_for_all_its_tasks() {
    let webhook = Webhook::working();
    let sandbox = sandbox_with(Some(&webhook), None).with_repository(&[("TODO.md", "- One\n- Two\n")]);
    sandbox.stand_in("echo 42 >answer.txt; answer '<promise>DONE</promise>'");
    sandbox.run(&["ralph", "--each=TODO.md", "--verify=true"]).success();
    let received = webhook.received();
    assert_eq!(received.len(), 1);
    assert_has(&received[0].1.to_string(), "2 of 2 tasks done");
}

#[test]
fn a_certificate_is_trusted_once_the_system_has_it() {
    let mut sandbox = Sandbox::new();
    let certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem \
        -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:false";
    sandbox.sh(certificate).run().success();
    let server = "const read = require('fs').readFileSync;
        const server = require('https').createServer({ key: read('key.pem'), cert: read('cert.pem') }, (_, reply) => {
            reply.end('ok', () => process.exit());
        });
        server.listen(0, '127.0.0.1', () => console.log(`https://127.0.0.1:${server.address().port}/`));";
    let server = sandbox.command("node").args(["-e", server]).start();
    wait_until("the server listens", || server.stdout().ends_with('\n'));
    sandbox.set("OMGHC_NOTIFY_SLACK_WEBHOOK", server.stdout().trim());

    let notify = ["notify", "--message", "hello"];
    sandbox.run(&notify).exits(1).stderr_has("does not trust its certificate");
    sandbox.omghc(&notify).env("SSL_CERT_FILE", sandbox.path("cert.pem")).run().success();
    server.finish().success();
}
