use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, Instant};

const TICK: Duration = Duration::from_millis(250);
/// After a longer gap between two ticks, the process was suspended.
const LONGEST_GAP: Duration = Duration::from_secs(1);

/// Measures the time for which this process was able to run.
#[derive(Debug, Clone)]
pub(crate) struct Stopwatch {
    clock: Arc<Clock>,
    start: Duration,
}

/// The last tick, and the time awake until then.
#[derive(Debug)]
struct Clock(Mutex<(Instant, Duration)>);

impl Clock {
    fn tick(&self) -> Duration {
        self.tick_at(Instant::now)
    }

    fn tick_at(&self, now: impl FnOnce() -> Instant) -> Duration {
        let (last, awake) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let now = now();
        *awake += (now - *last).min(LONGEST_GAP);
        *last = now;
        *awake
    }
}

impl Stopwatch {
    /// All share one thread, which ends with the last of them.
    pub(crate) fn start() -> Self {
        static SHARED: Mutex<Weak<Clock>> = Mutex::new(Weak::new());
        let mut shared = SHARED.lock().unwrap_or_else(PoisonError::into_inner);
        let clock = shared.upgrade().unwrap_or_else(|| {
            let clock = Arc::new(Clock(Mutex::new((Instant::now(), Duration::ZERO))));
            *shared = Arc::downgrade(&clock);
            let ticking = shared.clone();
            std::thread::spawn(move || {
                while ticking.upgrade().map(|clock| clock.tick()).is_some() {
                    std::thread::sleep(TICK);
                }
            });
            clock
        });
        Self { start: clock.tick(), clock }
    }

    pub(crate) fn elapsed(&self) -> Duration {
        self.clock.tick().saturating_sub(self.start)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_spent_suspended_is_free() {
        let start = Instant::now();
        let clock = Clock(Mutex::new((start, Duration::ZERO)));
        assert_eq!(clock.tick_at(|| start + TICK), TICK);
        assert_eq!(clock.tick_at(|| start + Duration::from_hours(8)), TICK + LONGEST_GAP);
    }
}
