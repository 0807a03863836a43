//! The control plane's flags that change what a lab sees, and that both back ends therefore set alike.

use std::fmt;

use crate::lab::Need;

pub(super) struct Flag {
    pub name: &'static str,
    pub value: String,
}

impl Flag {
    fn new(name: &'static str, value: impl Into<String>) -> Self {
        Self { name, value: value.into() }
    }
}

impl fmt::Display for Flag {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "--{}={}", self.name, self.value)
    }
}

/// The API server's feature gates that a need depends on, each as `Name=true`.
fn feature_gates(need: Need) -> &'static [&'static str] {
    match need {
        Need::Pods => &[],
    }
}

pub(super) fn api_server(needs: &[Need]) -> Vec<Flag> {
    // The history is one file, so it must never be rotated.
    let mut flags = vec![Flag::new("audit-log-maxsize", "1000000")];
    let gates: Vec<&str> = needs.iter().flat_map(|need| feature_gates(*need)).copied().collect();
    if !gates.is_empty() {
        flags.push(Flag::new("feature-gates", gates.join(",")));
    }
    flags
}

pub(super) fn controller_manager() -> Vec<Flag> {
    vec![
        Flag::new("horizontal-pod-autoscaler-sync-period", "1s"),
        // There is nobody else to elect, and a lease lost on a busy machine would end it.
        Flag::new("leader-elect", "false"),
        Flag::new("kube-api-qps", "200"),
        Flag::new("kube-api-burst", "400"),
    ]
}
