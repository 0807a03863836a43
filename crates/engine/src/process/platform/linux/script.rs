//! Confining a learner's script.

use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};

use super::{SINKS, SYSTEM, seccomp};
use crate::process::job::{Confinement, limit_file_sizes};

/// Why scripts cannot be confined on this machine, if they cannot.
pub(super) fn confinement_gap() -> Option<String> {
    let probe = || -> Result<(), RulesetError> {
        let required = Ruleset::default().set_compatibility(CompatLevel::HardRequirement);
        required
            .handle_access(AccessFs::from_all(ABI::V4))?
            .handle_access(AccessNet::from_all(ABI::V4))?
            .create()
            .map(drop)
    };
    probe().err().map(|_| "this kernel cannot confine files and TCP with Landlock, which needs Linux 6.7 or later with Landlock turned on".to_owned())
}

/// Confines the calling process and all that it will start, as far as the kernel can.
pub(super) fn enter(confinement: &Confinement) -> io::Result<()> {
    // Whoever runs a script on a kernel with a gap has been told of it. Elsewhere, nothing may be left out.
    restrict(confinement).or_else(|error| confinement_gap().map(drop).ok_or(error))
}

fn restrict(confinement: &Confinement) -> io::Result<()> {
    limit_file_sizes()?;
    nix::sys::prctl::set_no_new_privs()?;
    restrict_access(confinement).map_err(io::Error::other)?;
    for set in [caps::CapSet::Ambient, caps::CapSet::Inheritable, caps::CapSet::Effective, caps::CapSet::Permitted] {
        caps::clear(None, set).map_err(io::Error::other)?;
    }
    seccomp::install(&seccomp::script_filters().map_err(io::Error::other)?)
}

fn restrict_access(confinement: &Confinement) -> Result<(), RulesetError> {
    let abi = ABI::V6;
    let hidden: Vec<PathBuf> = confinement.hide.iter().filter_map(|path| std::fs::canonicalize(path).ok()).collect();
    let system = SYSTEM.split_whitespace().filter_map(|path| Path::new(path).canonicalize().ok());
    let readable = system.flat_map(|path| all_but(path, &hidden)).chain(confinement.read.iter().cloned());
    let writable = confinement.write.iter().cloned().chain(SINKS.map(PathBuf::from));
    Ruleset::default()
        .handle_access(AccessFs::from_all(abi))?
        .handle_access(AccessNet::from_all(abi))?
        .scope(Scope::from_all(abi))?
        .create()?
        .add_rules(path_beneath_rules(readable, AccessFs::from_read(abi)))?
        .add_rules(path_beneath_rules(writable, AccessFs::from_all(abi)))?
        .add_rule(NetPort::new(confinement.port, AccessNet::ConnectTcp))?
        .restrict_self()
        .map(drop)
}

/// Landlock can only allow, so a folder with something hidden inside is allowed entry by entry.
fn all_but(path: PathBuf, hidden: &[PathBuf]) -> Vec<PathBuf> {
    if hidden.contains(&path) || path.is_symlink() {
        return Vec::new();
    }
    if !hidden.iter().any(|secret| secret.starts_with(&path)) {
        return vec![path];
    }
    let entries = std::fs::read_dir(&path).into_iter().flatten().flatten();
    entries.flat_map(|entry| all_but(entry.path(), hidden)).collect()
}
