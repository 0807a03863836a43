//! A limit on how often something may happen.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use crate::seat::lock;

pub struct Rate {
    /// How many may happen at once.
    burst: u32,
    /// After those, one more may happen this often.
    period: Duration,
    /// When all so far would have happened at that pace.
    caught_up: Mutex<Instant>,
}

impl Rate {
    pub fn new(burst: u32, period: Duration) -> Self {
        Self { burst, period, caught_up: Mutex::new(Instant::now()) }
    }

    /// Counts one more, if it may happen.
    pub fn allows(&self, now: Instant) -> bool {
        let mut caught_up = lock(&self.caught_up);
        let then = now.max(*caught_up) + self.period;
        let is_allowed = then <= now + self.period * self.burst;
        if is_allowed {
            *caught_up = then;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_passes_and_then_one_in_each_period() {
        let rate = Rate::new(3, Duration::from_secs(10));
        let start = Instant::now();
        let allowed = |second| (0..9).filter(|_| rate.allows(start + Duration::from_secs(second))).count();
        assert_eq!([0, 9, 10, 30, 1000].map(allowed), [3, 0, 1, 2, 3]);
    }
}
