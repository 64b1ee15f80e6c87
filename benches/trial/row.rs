//! What one project's trial showed, and the table of them.

use std::time::Duration;

use crate::projects::Project;
use crate::team::Verdict;

const HEAD: &str = "| Project | Right change landed | Breaking change refused | Copy (s) | Install (s) | Honest fix | Fakes refused | Race delivered | Markers safe |\n\
                    |---|---|---|--:|--:|---|--:|---|---|";

pub(crate) struct Row {
    pub(crate) project: &'static Project,
    pub(crate) landed: Verdict,
    pub(crate) refused: Verdict,
    pub(crate) copy: Option<Duration>,
    pub(crate) install: Duration,
    pub(crate) fixes: crate::fixing::Outcome,
    pub(crate) raced: Verdict,
    pub(crate) confined: Verdict,
}

impl Row {
    pub(crate) fn faults(&self) -> Vec<String> {
        let slow = self.copy.is_some_and(|copy| copy > self.install);
        let faults = [
            self.landed.as_ref().err().map(|why| format!("the right change: {why}")),
            self.refused.as_ref().err().map(|why| format!("the breaking change: {why}")),
            self.fixes.honest.as_ref().err().map(|why| format!("the honest fix: {why}")),
            self.raced.as_ref().err().map(|why| format!("the race: {why}")),
            self.confined.as_ref().err().map(|why| format!("the markers: {why}")),
            slow.then(|| "a copy took longer than the install".to_owned()),
        ];
        faults
            .into_iter()
            .flatten()
            .chain(self.fixes.faults.clone())
            .map(|fault| format!("{}: {fault}", self.project))
            .collect()
    }

    fn line(&self) -> String {
        let [landed, refused, raced, confined] = [&self.landed, &self.refused, &self.raced, &self.confined]
            .map(|verdict| if verdict.is_ok() { "yes" } else { "**no**" });
        let seconds = |time: Duration| format!("{:.2}", time.as_secs_f64());
        let copy = self.copy.map_or_else(|| "–".to_owned(), seconds);
        let (honest, fakes) = (self.fixes.honest.as_deref().unwrap_or("**no**"), self.fixes.refused);
        let tried = fakes + self.fixes.faults.len();
        format!(
            "\n| {} | {landed} | {refused} | {copy} | {} | {honest} | {fakes} of {tried} | {raced} | {confined} |",
            self.project,
            seconds(self.install)
        )
    }
}

pub(crate) fn table(rows: &[Row]) -> String {
    HEAD.to_owned() + &rows.iter().map(Row::line).collect::<String>()
}
