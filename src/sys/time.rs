//! Times and durations as they are typed, stored and shown.

use std::time::Duration;

use jiff::{Span, SpanRelativeTo, Timestamp};
use serde::{Deserialize, Deserializer};

use super::{Error, Result};

pub(crate) const SECOND: Duration = Duration::from_secs(1);
pub(crate) const DAY: Duration = Duration::from_hours(24);

/// Reads `90s`, `12h`, `1h 30m` or `7d`. A bare number counts in `bare_unit`.
pub(crate) fn parse_duration(text: &str, bare_unit: Duration) -> Result<Duration> {
    let text = text.trim();
    let duration = match text.parse::<f64>() {
        Ok(number) => Duration::try_from_secs_f64(number * bare_unit.as_secs_f64()).ok(),
        Err(_) => text.to_lowercase().parse::<Span>().ok().and_then(|span| {
            span.to_duration(SpanRelativeTo::days_are_24_hours())
                .ok()
                .and_then(|signed| signed.try_into().ok())
        }),
    };
    duration.ok_or_else(|| Error::usage(format!("{text:?} is not a duration such as 90s, 30m, 12h or 7d")))
}

/// For a flag whose bare number is seconds.
pub(crate) fn parse_seconds(text: &str) -> Result<Duration> {
    parse_duration(text, SECOND)
}

/// For a setting whose bare number is seconds.
pub(crate) fn deserialize_seconds<'de, D: Deserializer<'de>>(source: D) -> Result<Duration, D::Error> {
    deserialize_duration(source, SECOND)
}

/// For a setting whose bare number is days.
pub(crate) fn deserialize_days<'de, D: Deserializer<'de>>(source: D) -> Result<Duration, D::Error> {
    deserialize_duration(source, DAY)
}

fn deserialize_duration<'de, D: Deserializer<'de>>(source: D, unit: Duration) -> Result<Duration, D::Error> {
    let value = serde_json::Value::deserialize(source)?;
    let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    parse_duration(&text, unit).map_err(serde::de::Error::custom)
}

/// The two largest units: `42s`, `3m 5s`, `2d 4h`.
pub(crate) fn brief(duration: Duration) -> String {
    let seconds = duration.as_secs();
    let units =
        [(seconds / 86_400, 'd'), (seconds / 3600 % 24, 'h'), (seconds / 60 % 60, 'm'), (seconds % 60, 's')];
    let shown = units.iter().skip_while(|(amount, _)| *amount == 0).take(2).filter(|(amount, _)| *amount > 0);
    let parts: Vec<_> = shown.map(|(amount, unit)| format!("{amount}{unit}")).collect();
    if parts.is_empty() { "0s".to_owned() } else { parts.join(" ") }
}

/// Zero when the clock has jumped back.
pub(crate) fn age(since: Timestamp, now: Timestamp) -> Duration {
    now.duration_since(since).try_into().unwrap_or_default()
}

/// ISO 8601 in UTC with milliseconds, as in the stored formats.
pub(crate) fn iso(time: Timestamp) -> String {
    format!("{time:.3}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_are_read_as_people_type_them() {
        for (text, seconds) in [("7", 604_800), ("0.5", 43_200), ("12h", 43_200), ("1H 30M", 5400), ("0", 0)]
        {
            assert_eq!(parse_duration(text, DAY).unwrap().as_secs(), seconds, "{text}");
        }
        for text in ["-1", "-2h", "soon", "", "inf", "NaN"] {
            assert!(parse_duration(text, DAY).is_err(), "{text}");
        }
    }

    #[test]
    fn brief_keeps_the_two_largest_units() {
        assert_eq!([0, 185, 187_265].map(|s| brief(Duration::from_secs(s))), ["0s", "3m 5s", "2d 4h"]);
    }
}
