//! Confining an untrusted command without root: Landlock for files, TCP and signals, seccomp for what Landlock leaves open.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use landlock::{
    ABI, Access, AccessFs, AccessNet, CompatLevel, Compatible, NetPort, Ruleset, RulesetAttr, RulesetCreatedAttr,
    RulesetError, Scope, path_beneath_rules,
};
use nix::libc;
use nix::sys::resource::{Resource, setrlimit};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

use super::job::{Confinement, MAX_DISK};

/// What ordinary programs need in order to start.
pub(super) const SYSTEM: &str = "/bin /sbin /lib /lib32 /lib64 /usr/bin /usr/sbin /usr/lib /usr/lib32 /usr/lib64 /usr/libexec /usr/share \
    /usr/local/bin /usr/local/lib /nix/store /etc/alternatives /etc/ld.so.cache /etc/passwd /etc/group /etc/nsswitch.conf \
    /etc/hosts /etc/localtime /etc/ssl/certs /etc/ssl/openssl.cnf /dev/urandom /dev/random";
pub(super) const SINKS: [&str; 2] = ["/dev/null", "/dev/zero"];

/// Why scripts cannot be confined on this machine, if they cannot.
pub fn confinement_gap() -> Option<String> {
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
    setrlimit(Resource::RLIMIT_FSIZE, MAX_DISK, MAX_DISK)?;
    setrlimit(Resource::RLIMIT_CORE, 0, 0)?;
    nix::sys::prctl::set_no_new_privs()?;
    restrict_access(confinement).map_err(io::Error::other)?;
    for set in [caps::CapSet::Ambient, caps::CapSet::Inheritable, caps::CapSet::Effective, caps::CapSet::Permitted] {
        caps::clear(None, set).map_err(io::Error::other)?;
    }
    restrict_calls().map_err(io::Error::other)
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

type Rules = BTreeMap<i64, Vec<SeccompRule>>;

fn restrict_calls() -> Result<(), seccompiler::Error> {
    use SeccompCmpOp::{Eq, MaskedEq, Ne};
    let when = |conditions: &[(u8, SeccompCmpOp, i32)]| {
        let conditions = conditions.iter().map(|(argument, test, value)| {
            SeccompCondition::new(*argument, SeccompCmpArgLen::Dword, test.clone(), u64::from(value.cast_unsigned()))
        });
        SeccompRule::new(conditions.collect::<Result<_, _>>()?)
    };
    let fast_open = |argument| when(&[(argument, MaskedEq(libc::MSG_FASTOPEN as u64), libc::MSG_FASTOPEN)]);

    // Landlock sees only plain TCP connects: no UDP, no MPTCP, no Fast Open, and no Unix socket such as etcd's.
    let mut refused = Rules::from([
        (
            libc::SYS_socket,
            vec![
                when(&[(0, Ne, libc::AF_INET), (0, Ne, libc::AF_INET6)])?,
                when(&[(1, MaskedEq(0xf), libc::SOCK_DGRAM)])?,
                when(&[(1, MaskedEq(0xf), libc::SOCK_SEQPACKET)])?,
                when(&[(2, Ne, 0), (2, Ne, libc::IPPROTO_TCP)])?,
            ],
        ),
        (libc::SYS_socketpair, vec![when(&[(1, MaskedEq(0xf), libc::SOCK_DGRAM)])?]),
        (libc::SYS_sendto, vec![fast_open(3)?]),
        (libc::SYS_sendmsg, vec![fast_open(2)?]),
        (libc::SYS_sendmmsg, vec![fast_open(3)?]),
        (libc::SYS_prlimit64, vec![when(&[(0, Ne, 0)])?]),
        (libc::SYS_kill, vec![when(&[(0, Eq, -1)])?]),
    ]);
    refused.extend(always(&[
        libc::SYS_listen,
        libc::SYS_io_uring_setup,
        libc::SYS_memfd_create,
        libc::SYS_shmget,
        libc::SYS_unshare,
        libc::SYS_keyctl,
        libc::SYS_setpriority,
        libc::SYS_ioprio_set,
        libc::SYS_sched_setaffinity,
        libc::SYS_sched_setscheduler,
        libc::SYS_sched_setattr,
    ]));
    install(refused, libc::EPERM)?;

    // Landlock does not guard a file's mode, owner or times. Programs that set them on their own files expect success.
    const FCHMODAT2: i64 = 452;
    const SETXATTRAT: i64 = 463;
    let mut ignored = always(&[
        libc::SYS_fchmod,
        libc::SYS_fchmodat,
        FCHMODAT2,
        libc::SYS_fchown,
        libc::SYS_fchownat,
        libc::SYS_utimensat,
        libc::SYS_setxattr,
        libc::SYS_lsetxattr,
        libc::SYS_fsetxattr,
        SETXATTRAT,
    ]);
    #[cfg(target_arch = "x86_64")]
    ignored.extend(always(&[libc::SYS_chmod, libc::SYS_chown, libc::SYS_lchown, libc::SYS_utime, libc::SYS_utimes]));
    install(ignored, 0)
}

pub(super) fn always(calls: &[i64]) -> Rules {
    calls.iter().map(|call| (*call, Vec::new())).collect()
}

/// Makes the calls that match return `errno` without being carried out.
fn install(rules: Rules, errno: i32) -> Result<(), seccompiler::Error> {
    seccompiler::apply_filter(&filter(rules, errno)?)
}

pub(super) fn filter(rules: Rules, errno: i32) -> Result<BpfProgram, seccompiler::Error> {
    let action = SeccompAction::Errno(errno.cast_unsigned());
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?;
    Ok(BpfProgram::try_from(filter)?)
}
