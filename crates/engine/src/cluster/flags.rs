//! The control plane's flags that change what a lab sees, and that both back ends therefore set alike.

use std::fmt;

use crate::lab::Need;

pub(super) struct Flag {
    pub name: &'static str,
    pub value: String,
}

impl Flag {
    pub fn new(name: &'static str, value: impl Into<String>) -> Self {
        Self { name, value: value.into() }
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}={}", self.name, self.value)
    }
}

/// The add-ons that rewrite objects with a MutatingAdmissionPolicy, which is off by default in 1.34.
const MUTATING: &[Need] = &[Need::Vpa, Need::Dpa];

pub(super) fn api_server(needs: &[Need]) -> Vec<Flag> {
    // The history is one file, so it must never be rotated.
    let mut flags = vec![Flag::new("audit-log-maxsize", "1000000")];
    if needs.iter().any(|need| MUTATING.contains(need)) {
        flags.push(Flag::new("feature-gates", "MutatingAdmissionPolicy=true"));
        flags.push(Flag::new("runtime-config", "admissionregistration.k8s.io/v1beta1=true"));
    }
    flags
}

pub(super) fn controller_manager(lean: bool) -> Vec<Flag> {
    vec![
        // A new HPA waits one period for its first look. Without workloads, nothing else depends on the pace.
        Flag::new("horizontal-pod-autoscaler-sync-period", if lean { "100ms" } else { "1s" }),
        // There is nobody else to elect, and a lease lost on a busy machine would end it.
        Flag::new("leader-elect", "false"),
        Flag::new("kube-api-qps", "200"),
        Flag::new("kube-api-burst", "400"),
    ]
}
