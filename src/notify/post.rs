//! One POST, repeated only when the service asks for that and there is time.

use std::time::{Duration, Instant};

use serde_json::Value;
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body};

use super::Target;
use crate::sys::{Error, ErrorKind, Result};

const TIME_ALLOWED: Duration = Duration::from_secs(5);
const MOST_ATTEMPTS: usize = 3;
/// Discord refuses any other form.
const USER_AGENT: &str =
    concat!("DiscordBot (https://crates.io/crates/omghc, ", env!("CARGO_PKG_VERSION"), ")");

pub(super) fn post(target: Target, url: &str, body: &Value) -> Result<()> {
    let failed =
        |cause: &str| Error::new(ErrorKind::Io, format!("the {} webhook failed: {cause}", target.name()));
    let start = Instant::now();
    let left = || TIME_ALLOWED.saturating_sub(start.elapsed());
    for _ in 0..MOST_ATTEMPTS {
        let request = agent(left()).post(url).content_type("application/json");
        let mut response = request.send(body.to_string()).map_err(|cause| failed(&describe(&cause)))?;
        match response.status().as_u16() {
            200..300 => return Ok(()),
            429 => match retry_after(&mut response) {
                wait if wait < left() => std::thread::sleep(wait),
                _ => break,
            },
            status @ (401 | 403 | 404 | 410) => {
                return Err(failed(&format!("HTTP {status}, so its URL is probably revoked or mistyped")));
            }
            status => return Err(failed(&format!("HTTP {status}"))),
        }
    }
    Err(failed("HTTP 429, too many messages"))
}

fn agent(time: Duration) -> Agent {
    // The system's certificates include that of a company's proxy.
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    #[cfg(windows)]
    let tls = tls.provider(ureq::tls::TlsProvider::NativeTls);
    #[cfg(not(windows))]
    #[expect(deprecated, reason = "it lacks only post-quantum key exchange, and compiles far sooner")]
    let tls = tls.unversioned_rustls_crypto_provider(rustls::crypto::ring::default_provider().into());
    let config =
        Agent::config_builder().timeout_global(Some(time)).user_agent(USER_AGENT).tls_config(tls.build());
    config.http_status_as_error(false).max_redirects(0).build().into()
}

fn retry_after(response: &mut Response<Body>) -> Duration {
    let header =
        response.headers().get("retry-after").and_then(|value| value.to_str().ok()?.trim().parse().ok());
    let body = response.body_mut().with_config().limit(4096).read_to_string().unwrap_or_default();
    let exact = serde_json::from_str::<Value>(&body).ok().and_then(|body| body["retry_after"].as_f64());
    Duration::try_from_secs_f64(exact.or(header).unwrap_or(1.0)).unwrap_or(Duration::MAX)
}

/// In our own words, because some of the library's messages quote the URL.
fn describe(cause: &ureq::Error) -> String {
    match cause {
        ureq::Error::Timeout(_) => format!("no answer in {} seconds", TIME_ALLOWED.as_secs()),
        ureq::Error::BadUri(_) | ureq::Error::Http(_) => "its setting is not an http or https URL".to_owned(),
        ureq::Error::HostNotFound => "its host was not found".to_owned(),
        ureq::Error::Io(cause) if cause.to_string().contains("certificate") => {
            "this system does not trust its certificate".to_owned()
        }
        ureq::Error::Io(cause) => format!("cannot reach it ({})", cause.kind()),
        _ => "cannot reach it".to_owned(),
    }
}
