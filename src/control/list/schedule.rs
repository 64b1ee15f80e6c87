//! Which task of a list starts when, from the list's start or resume to its end.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::mpsc::{self, Sender};
use std::thread::Scope;

use super::deadline::Deadline;
use super::outcome;
use super::plan::{Plan, Standing};
use super::task_run::{TaskRun, pass_on_messages};
use crate::run::{ActiveRun, Audience, Budget, CreditPool, Done, Inbox, Record, Stop, StopReason, Summary};
use crate::sys::{Result, Watch, time};

/// Every other task would stop for the same reason.
const COMMON_OBSTACLES: [StopReason; 4] =
    [StopReason::Login, StopReason::Quota, StopReason::RateLimit, StopReason::Outage];

pub(in crate::control) fn drive(mut list: ActiveRun<'_>) -> Result<Summary> {
    let mut plan = Plan::load(&list)?;
    let has_begun = list.record().log().exists();
    list.announce();
    if let Some(passed) = plan.until.take_if(|until| has_begun && Deadline(*until).check().is_err()) {
        list.notice(format!("{} has passed, so the list goes on without that limit", Deadline(passed)));
    }
    if let Some(until) = plan.until {
        list.cancel = list.cancel.or_unless(Deadline(until));
    }
    let Record { id, budget, .. } = list.record();
    list.notice(plan.terms(budget));
    if let Some(task) = plan.tasks.first() {
        list.show_checks(&task.job.contract.checks);
    }
    let schedule = Schedule {
        list: &list,
        plan,
        pool: Arc::new(CreditPool::new(budget.max_credits)),
        working: BTreeSet::new(),
        tried: BTreeSet::new(),
        obstacle: None,
    };
    let ending = schedule.work();
    Ok(list.conclude(ending, &Audience { title: &id, session: None, note: &|_, _, _| String::new() }))
}

/// From a task's thread, with the task's place in the plan.
enum News {
    Started(usize, Box<Record>),
    Ended(usize, Box<Result<Summary>>),
}

struct Schedule<'a> {
    list: &'a ActiveRun<'a>,
    plan: Plan,
    pool: Arc<CreditPool>,
    /// The tasks that have a thread now.
    working: BTreeSet<usize>,
    /// Each task gets one go for each start or resume of the list.
    tried: BTreeSet<usize>,
    /// Why no further task starts.
    obstacle: Option<Stop>,
}

impl<'a> Schedule<'a> {
    fn work(mut self) -> Result<Done, Stop> {
        let (sender, news) = mpsc::channel();
        std::thread::scope(|scope| {
            loop {
                if let Err(stop) = self.refresh().map_err(Stop::from).and_then(|()| self.fill(scope, &sender))
                {
                    self.obstacle.get_or_insert(stop);
                }
                // The user may have resumed a task by itself, and others may depend on it.
                let goes_on_elsewhere = self.plan.tasks.iter().any(super::plan::Task::is_live);
                if self.working.is_empty() && (self.obstacle.is_some() || !goes_on_elsewhere) {
                    break;
                }
                if let Ok(news) = news.recv_timeout(time::SECOND)
                    && let Err(error) = self.take(news)
                {
                    self.obstacle.get_or_insert(error.into());
                }
            }
        });
        self.plan.save(self.list)?;
        outcome::of(&self.list.record().id, &self.plan, self.obstacle)
    }

    /// Reads where the tasks stand, and passes the list's messages on.
    fn refresh(&mut self) -> Result<()> {
        let own = self.list.record();
        for task in &mut self.plan.tasks {
            if (!task.is_done() || task.is_live())
                && let Some(record) = task.record(self.list)?
            {
                // One that has just stopped is read again, or it would look killed.
                let record =
                    if record.is_live() { record } else { task.record(self.list)?.unwrap_or(record) };
                task.standing = Some(Standing::of(&record));
                if !record.is_done() {
                    pass_on_messages(&own, &record)?;
                }
            }
            if let Some(standing) = &task.standing {
                self.pool.report(&standing.run, standing.spent.usage.credits);
            }
        }
        if self.plan.spent().usage == own.spent.usage { Ok(()) } else { self.plan.save(self.list) }
    }

    /// Starts the tasks that are ready, as far as there are free jobs.
    fn fill<'scope>(&mut self, scope: &'scope Scope<'scope, '_>, sender: &Sender<News>) -> Result<(), Stop>
    where
        'a: 'scope,
    {
        self.list.cancel.check()?;
        let budget = Budget { max_credits: self.list.record().budget.max_credits, ..Budget::default() };
        budget.allow_round(&self.plan.spent())?;
        for at in 0..self.plan.tasks.len() {
            let busy = self.working.iter().filter(|at| !self.plan.tasks[**at].waits_for_checks()).count();
            if self.obstacle.is_some() || busy >= self.plan.jobs {
                break;
            }
            if !self.is_ready(at)? {
                continue;
            }
            self.tried.insert(at);
            let run = match TaskRun::of(self.list, &self.plan, &self.plan.tasks[at]) {
                Ok(run) => run,
                Err(error) => {
                    self.take(News::Ended(at, Err(error).into()))?;
                    continue;
                }
            };
            self.working.insert(at);
            let (list, pool, sender) = (self.list, Arc::clone(&self.pool), sender.clone());
            scope.spawn(move || {
                let ending =
                    run.work(list, pool, |record| drop(sender.send(News::Started(at, record.into()))));
                drop(sender.send(News::Ended(at, ending.into())));
            });
        }
        Ok(())
    }

    fn is_ready(&self, at: usize) -> Result<bool> {
        let task = &self.plan.tasks[at];
        if self.tried.contains(&at) || task.is_done() || task.is_live() {
            return Ok(false);
        }
        let Some(record) = task.record(self.list)? else {
            return Ok(self.plan.awaited(task).next().is_none());
        };
        // Without an answer, it would only ask again.
        let lacks_answer = task.has_asked() && !Inbox::has_news_for(&record)?;
        Ok(!record.dismissed && !lacks_answer)
    }

    fn take(&mut self, news: News) -> Result<()> {
        match news {
            News::Started(at, record) => {
                let task = &mut self.plan.tasks[at];
                self.list.notice(format!("{} takes task {}: {}", record.id, task.id, task.subject));
                task.standing = Some(Standing::of(&record));
            }
            News::Ended(at, ending) => {
                self.working.remove(&at);
                match *ending {
                    Ok(Summary { run, stop_reason, detail, hint, warnings, .. }) => {
                        for warning in warnings {
                            self.list.warn(&format!("{run}: {warning}"));
                        }
                        if COMMON_OBSTACLES.contains(&stop_reason) {
                            self.obstacle.get_or_insert(Stop { hint, ..Stop::new(stop_reason, detail) });
                        }
                    }
                    Err(error) => self.plan.tasks[at].obstacle = Some(error.to_string()),
                }
                self.refresh()?;
                self.list.notice(outcome::row(&self.plan, &self.plan.tasks[at]));
            }
        }
        self.plan.save(self.list)
    }
}
