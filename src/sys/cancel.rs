use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use super::{Error, ErrorKind, Result, Stopwatch};

/// Stops work from another thread. Clones share one switch.
#[derive(Debug, Clone, Default)]
pub struct Cancel(Arc<Switch>);

#[derive(Debug, Default)]
struct Switch {
    thrown: AtomicBool,
    parent: Option<Cancel>,
    file: Option<PathBuf>,
    deadline: Option<(Stopwatch, Duration)>,
    watch: Option<Box<dyn Watch>>,
    /// The watch's first complaint, which stands.
    complaint: OnceLock<Error>,
}

/// Something that must stay true while work goes on. It is asked many times a second.
pub(crate) trait Watch:
    std::fmt::Debug + Send + Sync + std::panic::UnwindSafe + std::panic::RefUnwindSafe
{
    fn check(&self) -> Result<()>;
}

impl Watch for Cancel {
    fn check(&self) -> Result<()> {
        Self::check(self)
    }
}

impl Cancel {
    /// How often waiting code looks at the switch.
    pub(crate) const POLL: Duration = Duration::from_millis(50);

    /// Stops the work, and the processes that it started.
    pub fn cancel(&self) {
        self.0.thrown.store(true, Ordering::SeqCst);
    }

    /// A switch of its own, which this one throws too.
    pub(crate) fn child(&self) -> Self {
        self.child_with(Switch::default())
    }

    /// A child that another process can throw by creating `file`.
    pub(crate) fn or_file(&self, file: PathBuf) -> Self {
        self.child_with(Switch { file: Some(file), ..Switch::default() })
    }

    /// A child that gives [`ErrorKind::Timeout`] once `limit` has passed. Time spent suspended is free.
    pub(crate) fn or_after(&self, limit: Option<Duration>) -> Self {
        let deadline = limit.map(|limit| (Stopwatch::start(), limit));
        self.child_with(Switch { deadline, ..Switch::default() })
    }

    pub(crate) fn or_unless(&self, watch: impl Watch + 'static) -> Self {
        self.child_with(Switch { watch: Some(Box::new(watch)), ..Switch::default() })
    }

    fn child_with(&self, switch: Switch) -> Self {
        Self(Arc::new(Switch { parent: Some(self.clone()), ..switch }))
    }

    /// `Interrupted`, `Timeout` or a watch's complaint when the work should stop.
    pub(crate) fn check(&self) -> Result<()> {
        let switch = &self.0;
        switch.parent.as_ref().map_or(Ok(()), Self::check)?;
        if switch.thrown.load(Ordering::SeqCst) || switch.file.as_ref().is_some_and(|file| file.exists()) {
            return Err(Error::interrupted());
        }
        if let Some(Err(complaint)) = switch.watch.as_ref().map(|watch| watch.check()) {
            switch.complaint.get_or_init(|| complaint);
        }
        if let Some(complaint) = switch.complaint.get() {
            return Err(complaint.clone());
        }
        if switch.deadline.as_ref().is_some_and(|(stopwatch, limit)| stopwatch.elapsed() >= *limit) {
            return Err(Error::new(ErrorKind::Timeout, "the time allowed ran out"));
        }
        Ok(())
    }

    pub(crate) fn sleep(&self, duration: Duration) -> Result<()> {
        let start = Instant::now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            self.check()?;
            std::thread::sleep(left.min(Self::POLL));
        }
        self.check()
    }
}
