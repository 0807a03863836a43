//! `labrun serve`: a class, its seats, and the pages of its learners and its instructor.

mod admission;
pub mod alone;
mod class;
mod class_file;
pub mod class_view;
mod classroom;
pub mod control;
mod database;
mod enrolment;
pub mod exam;
pub mod http;
pub mod log;
pub mod lti;
mod marks;
pub mod orders;
mod overrides;
mod people;
mod running;
mod seats;
mod secrets;
mod upkeep;

pub use class::Class;
pub use classroom::{Capacity, Classroom};
pub use people::address_to;
pub use secrets::Holder;
