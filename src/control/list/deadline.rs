//! `--until`: a time on the clock, which also passes while the machine sleeps.

use jiff::civil::Time;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};

use crate::sys::{Error, ErrorKind, Result, Watch};

#[derive(Debug, Clone, Copy)]
pub(super) struct Deadline(pub(super) Timestamp);

impl std::fmt::Display for Deadline {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{}", self.0.to_zoned_datetime(TimeZone::system()).strftime("%a %H:%M"))
    }
}

impl Watch for Deadline {
    fn check(&self) -> Result<()> {
        if Timestamp::now() < self.0 {
            return Ok(());
        }
        Err(Error::new(ErrorKind::Timeout, format!("the list reached its deadline of {self}")))
    }
}

/// When the local clock next shows `typed`, such as `07:00`.
pub(crate) fn next_time_of_day(typed: &str) -> Result<Timestamp> {
    next_after(&ZonedDateTime::now(), typed)
        .map_err(|_| Error::usage(format!("{typed:?} is not a time of day such as 07:00 or 18:30")))
}

fn next_after(now: &ZonedDateTime, typed: &str) -> Result<Timestamp, jiff::Error> {
    let time = Time::strptime("%H:%M", typed.trim())?;
    let day = if time > now.time() { now.date() } else { now.date().tomorrow()? };
    Ok(day.to_datetime(time).to_zoned_datetime(now.time_zone().clone())?.timestamp())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_time_that_has_passed_today_is_tomorrows() {
        let now = "2026-03-01T20:00:00Z".parse::<Timestamp>().unwrap().to_zoned_datetime(TimeZone::UTC);
        let next = |typed| next_after(&now, typed).map(|time| time.to_string()).ok();
        assert_eq!(next("7:00").unwrap(), "2026-03-02T07:00:00Z");
        assert_eq!(next("23:30").unwrap(), "2026-03-01T23:30:00Z");
        assert_eq!([next("25:00"), next("7"), next("soon")], [None, None, None]);
    }
}
