//! How much work one evaluation may do. It is counted and not timed, so a verdict is the same on every machine.

use cel::ExecutionError;

use super::value::Val;

const BASE_STEPS: usize = 2_000_000;
const STEPS_PER_UNIT: usize = 64;
const BASE_SIZE: usize = 250_000;
const SIZE_PER_UNIT: usize = 16;
const MAX_VALUE_DEPTH: usize = 200;

pub(super) type Outcome<T = Val> = Result<T, ExecutionError>;

pub(super) struct Budget {
    pub spent: usize,
    max_steps: usize,
    max_size: usize,
    /// The limit that was passed. `||` and `exists` pass over other errors, but nothing goes on after this.
    pub exceeded: Option<String>,
}

impl Budget {
    pub fn new(evidence_size: usize) -> Self {
        let limit = |base: usize, per_unit| base.saturating_add(evidence_size.saturating_mul(per_unit));
        let (max_steps, max_size) = (limit(BASE_STEPS, STEPS_PER_UNIT), limit(BASE_SIZE, SIZE_PER_UNIT));
        Self { spent: 0, max_steps, max_size, exceeded: None }
    }

    pub fn spend(&mut self, steps: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(steps);
        if self.spent > self.max_steps || self.exceeded.is_some() {
            return Err(self.exceed(format!("it takes more than {} steps", self.max_steps)));
        }
        Ok(())
    }

    pub fn left(&self) -> usize {
        self.max_steps.saturating_sub(self.spent)
    }

    /// To be asked before a value of this size is made.
    pub fn ensure_room(&mut self, size: usize) -> Outcome<()> {
        if size > self.max_size {
            return Err(self.exceed(format!("it makes a value of more than {} parts", self.max_size)));
        }
        Ok(())
    }

    pub fn admit(&mut self, value: Val) -> Outcome {
        let extent = value.extent();
        if extent.depth > MAX_VALUE_DEPTH {
            return Err(self.exceed(format!("it makes a value that is more than {MAX_VALUE_DEPTH} levels deep")));
        }
        self.ensure_room(extent.size).map(|()| value)
    }

    fn exceed(&mut self, why: String) -> ExecutionError {
        ExecutionError::InternalError(self.exceeded.get_or_insert(why).clone())
    }
}
