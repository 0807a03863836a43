pub use super::api::wait_until;
