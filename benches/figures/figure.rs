//! A measurement and its target: one row of the table.

use std::time::Duration;

/// What omghc is compared with, and how long that took.
pub(crate) type Beside<'a> = (&'a str, Duration);

pub(crate) struct Figure {
    work: String,
    ours: String,
    beside: String,
    comparison: String,
    target: String,
    is_met: bool,
}

impl Figure {
    pub(crate) fn time(work: &str, ours: Duration, under_ms: f64) -> Self {
        Self::new(work, shown(ours), format!("under {under_ms} ms"), millis(ours) < under_ms)
    }

    /// With no target.
    pub(crate) fn plain_time(work: &str, ours: Duration) -> Self {
        Self::new(work, shown(ours), String::new(), true)
    }

    pub(crate) fn plain_memory(work: &str, bytes: f64) -> Self {
        Self::new(work, format!("{:.1} MB", bytes / 1e6), String::new(), true)
    }

    pub(crate) fn memory(work: &str, bytes: f64, under_mb: f64) -> Self {
        let mb = bytes / 1e6;
        Self::new(work, format!("{mb:.1} MB"), format!("under {under_mb} MB"), mb < under_mb)
    }

    pub(crate) fn cpu(work: &str, percent: f64, under: f64) -> Self {
        Self::new(work, format!("{percent:.2}%"), format!("under {under}%"), percent < under)
    }

    pub(crate) fn ratio(work: &str, ours: Duration, beside: Beside, at_most: f64) -> Self {
        let ratio = ours.div_duration_f64(beside.1);
        let figure = Self::new(work, shown(ours), format!("at most {at_most}×"), ratio <= at_most);
        Self { comparison: format!("{ratio:.2}×"), ..figure.beside(beside) }
    }

    pub(crate) fn faster(work: &str, ours: Duration, beside: Beside, at_least: f64) -> Self {
        let times = beside.1.div_duration_f64(ours);
        let figure = Self::new(work, shown(ours), format!("{at_least}× faster"), times >= at_least);
        Self { comparison: format!("{}× faster", times.floor()), ..figure.beside(beside) }
    }

    pub(crate) fn added(work: &str, ours: Duration, beside: Beside, under_ms: f64) -> Self {
        let added = millis(ours) - millis(beside.1);
        let figure = Self::new(work, shown(ours), format!("under +{under_ms} ms"), added < under_ms);
        Self { comparison: format!("{added:+.1} ms"), ..figure.beside(beside) }
    }

    /// Shows another time in the row, which leaves the verdict as it is.
    pub(crate) fn beside(self, (name, time): Beside) -> Self {
        Self { beside: format!("{name}: {}", shown(time)), ..self }
    }

    fn new(work: &str, ours: String, target: String, is_met: bool) -> Self {
        Self { work: work.to_owned(), ours, beside: String::new(), comparison: String::new(), target, is_met }
    }
}

pub(crate) fn table(figures: &[Figure]) -> String {
    let head = "| Work | omghc | Beside | Comparison | Target | Result |\n|---|--:|---|--:|---|---|";
    let rows = figures.iter().map(|Figure { work, ours, beside, comparison, target, is_met }| {
        let result = if target.is_empty() {
            ""
        } else if *is_met {
            "met"
        } else {
            "**missed**"
        };
        format!("| {work} | {ours} | {beside} | {comparison} | {target} | {result} |")
    });
    [head.to_owned()].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}

fn millis(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}

fn shown(time: Duration) -> String {
    match millis(time) {
        ms if ms < 100.0 => format!("{ms:.1} ms"),
        ms if ms < 10_000.0 => format!("{ms:.0} ms"),
        ms => format!("{:.1} s", ms / 1e3),
    }
}
