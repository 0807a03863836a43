//! Starting, limiting and ending other programs. Nothing else in labrun spawns one that could linger.

mod child;
mod job;
mod keeper;
mod platform;
mod sandbox;

pub use child::{Child, Lifetime, end_all};
pub use job::{Confinement, Job, Limit, Outcome};
pub use keeper::keep;
pub use platform::{Os, Platform};
pub use sandbox::ServerSandbox;

/// Why scripts cannot be confined on this machine, if they cannot.
pub fn confinement_gap() -> Option<String> {
    Os::confinement_gap()
}
