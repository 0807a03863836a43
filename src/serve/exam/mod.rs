//! Exams: the server's clock for each sitting, and the results.

mod regrade;
mod results;
mod sitting;
mod state;
mod timekeeping;

pub use regrade::Regrade;
pub use results::Results;
pub use sitting::Sitting;
pub use state::ExamState;
pub use timekeeping::Timekeeping;
