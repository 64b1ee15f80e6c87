use super::requests::Terms;
use crate::config::Context;
use crate::run::{Stop, StopReason};
use crate::sandbox;
use crate::sys::{Error, ErrorKind, IoContext, Result, text};
use crate::verify::review::{Reviewing, Verdict};
use crate::verify::{self, Checkout, Claim, Contract, Evidence, Expected, JudgeState, Purpose};

/// The judge by itself, for a program that brings its own agent. It never calls a model.
///
/// ```no_run
/// # fn my_agent(_: &str) -> omghc::Result<String> { unreachable!() }
/// # fn main() -> omghc::Result<()> {
/// use omghc::{Context, Judge, Ruling, Terms};
///
/// let mut judge = Judge::begin(&Context::current()?, &Terms::default(), "fix the tests")?;
/// let mut prompt = judge.briefing().to_owned();
/// while let Ruling::Again(feedback) = judge.rule(&my_agent(&prompt)?, my_agent)? {
///     prompt = feedback;
/// }
/// # Ok(()) }
/// ```
#[derive(Debug)]
pub struct Judge {
    context: Context,
    contract: Contract,
    state: JudgeState,
    task: String,
    briefing: String,
    store: tempfile::TempDir,
}

/// The judge's word on a claim of done.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Ruling {
    /// The work is accepted.
    Done(Box<Evidence>),
    /// With what to tell the agent.
    Again(String),
    /// Another round would not help. With what to tell the user.
    Stop(StopReason, String),
}

impl Judge {
    /// Runs the checks in the context's checkout, before any work. Of `terms`, only the checks, the review and the sandbox count.
    pub fn begin(context: &Context, terms: &Terms, task: &str) -> Result<Self> {
        let options = terms.options()?;
        let (checks, context) = (&options.checks, &sandbox::unattended(context, options.model.sandbox));
        let mut contract = Contract::new(context, Purpose::Test, checks)?;
        if contract.reviewing == Reviewing::Always && !checks.review {
            contract.reviewing = Reviewing::WhereNeeded;
        }
        if contract.checks.is_empty() {
            return Err(Error::new(ErrorKind::CheckUnusable, "no check was detected")
                .with_hint("name one in `Terms`"));
        }
        let store = tempfile::tempdir().or_cannot("create", "a temporary folder")?;
        let first = contract.pin(&Checkout::new(context, store.path()))?.report;
        let briefing = text::paragraphs(&[task, &contract.rules(first.passed()), &first.feedback()]);
        Ok(Self {
            context: context.clone(),
            contract,
            state: JudgeState::default(),
            task: task.to_owned(),
            briefing,
            store,
        })
    }

    /// The task, the rules and what fails now, for the agent's first prompt.
    pub fn briefing(&self) -> &str {
        &self.briefing
    }

    /// Judges the checkout as it is. `answer` is what the agent said of its work.
    ///
    /// `reviewer` gives a prompt to a fresh agent that can only read, and returns the answer. It is called only where a
    /// model must decide: no test has proven the work, or the tests or the code raise a question. With
    /// [`Terms::review`] it is called for all work, or for none.
    pub fn rule<E: From<Error>>(
        &mut self,
        answer: &str,
        mut reviewer: impl FnMut(&str) -> Result<String, E>,
    ) -> Result<Ruling, E> {
        let check_target = Checkout::new(&self.context, self.store.path());
        let check_run = self.contract.examine(&check_target)?;
        let review = &mut |question: &str| -> Result<Verdict, E> { Ok(Verdict::read(&reviewer(question)?)?) };
        let claim = Claim { task: &self.task, answer, expected: Expected::Changes };
        Ok(match self.contract.judge(&check_target, &check_run, Some(&claim), &mut self.state, review)? {
            verify::Ruling::Done(evidence) => Ruling::Done(evidence),
            verify::Ruling::Again(feedback) => {
                Ruling::Again(text::paragraphs(&[&check_run.report.feedback(), &feedback.remarks]))
            }
            verify::Ruling::Stop(halt) => {
                let Stop { reason, detail, .. } = halt.into();
                Ruling::Stop(reason, detail)
            }
        })
    }
}
