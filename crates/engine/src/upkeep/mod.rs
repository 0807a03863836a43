//! Looking after the machine: fetching ahead of time, finding what is wrong, and clearing up.

mod clean;
mod doctor;
mod setup;

pub use clean::Removable;
pub use doctor::{Diagnosis, Health};
pub use setup::SetupOptions;
