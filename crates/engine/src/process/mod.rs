//! Starting, limiting and ending other programs. Nothing else in labrun spawns one that could linger.

mod child;
#[cfg(target_os = "linux")]
mod confine;
mod job;
mod keeper;
mod sandbox;

pub use child::{Child, Lifetime, end_all};
#[cfg(target_os = "linux")]
pub use confine::confinement_gap;
pub use job::{Confinement, Job, Limit, Outcome};
pub use keeper::keep;
pub use sandbox::ServerSandbox;

/// Why scripts cannot be confined on this machine, if they cannot.
#[cfg(not(target_os = "linux"))]
pub fn confinement_gap() -> Option<String> {
    Some("only Linux can confine a script".to_owned())
}
