//! Starting, limiting and ending other programs. Nothing else in labrun spawns one that could linger.

mod child;
#[cfg(target_os = "linux")]
mod confine;
mod job;
mod keeper;
mod sandbox;

pub use child::{Child, Lifetime};
#[cfg(target_os = "linux")]
pub use confine::confinement_gap;
pub use job::{Confinement, Job, Limit, Outcome};
pub use keeper::keep;
pub use sandbox::ServerSandbox;

use crate::error::{Context, Result};

/// Why scripts cannot be confined on this machine, if they cannot.
#[cfg(not(target_os = "linux"))]
pub fn confinement_gap() -> Option<String> {
    Some("only Linux can confine a script".to_owned())
}

/// The path of the running labrun, for the parts of it that run as processes of their own.
pub fn own_program() -> Result<std::path::PathBuf> {
    std::env::current_exe().context("find labrun's own program")
}
