//! Who talks to the API server.

use crate::lab::Need;

/// An API user. The history tells the learner's work from everyone else's by it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum User {
    Learner,
    /// The lab's own set-up.
    Lab,
    /// labrun looking at the cluster. It is left out of the history.
    Checker,
    /// A learner's script under test, which may only read. It is left out of the history.
    Reader,
    Controller,
    Addon(Need),
}

impl User {
    /// What a lab calls this user in `by`.
    pub fn role(self) -> &'static str {
        match self {
            Self::Learner => "learner",
            Self::Lab => "lab",
            Self::Checker => "checker",
            Self::Reader => "reader",
            Self::Controller => "controller",
            Self::Addon(need) => need.name(),
        }
    }

    /// What the API server calls this user.
    pub fn name(self) -> String {
        format!("labrun:{}", self.role())
    }

    /// The role of whoever the audit log calls `name`. Kubernetes' own users are all controllers.
    pub fn role_of(name: &str) -> &str {
        let own = name.starts_with("system:serviceaccount:kube-system:")
            || (name.starts_with("system:") && !name.starts_with("system:serviceaccount:"));
        name.strip_prefix("labrun:").unwrap_or(if own { Self::Controller.role() } else { name })
    }

    pub fn all(needs: &[Need]) -> Vec<Self> {
        let fixed = [Self::Learner, Self::Lab, Self::Checker, Self::Reader, Self::Controller];
        fixed.into_iter().chain(needs.iter().copied().map(Self::Addon)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn audit_names_become_roles() {
        for (name, role) in [
            ("labrun:learner", "learner"),
            ("system:kube-scheduler", "controller"),
            ("system:serviceaccount:kube-system:horizontal-pod-autoscaler", "controller"),
            ("system:serviceaccount:team:robot", "system:serviceaccount:team:robot"),
        ] {
            assert_eq!(User::role_of(name), role);
        }
    }
}
