//! What kind of cluster a lab gets.

use serde::{Deserialize, Serialize};

use super::pins::{self, Bundle};
use crate::error::{Error, Result};
use crate::host::Host;
use crate::lab::{Lab, Need, Simulate};

/// The programs on every learner's PATH.
pub const TOOLS: [&Bundle; 2] = [&pins::KUBECTL, &pins::JQ];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Backend {
    /// Real etcd, API server and controllers as your own processes
    Local,
    /// A kind cluster in Docker, whose Pods really run
    Kind,
}

impl Backend {
    /// The back end that was asked for, or else the one that suits this machine and a lab with these needs.
    pub(crate) fn choose(host: &Host, asked: Option<Self>, needs: &[Need]) -> Result<Self> {
        Self::choose_given(asked, needs, Self::Local.bundles().iter().all(|bundle| bundle.can_be_had(host)))
    }

    fn choose_given(asked: Option<Self>, needs: &[Need], has_local_programs: bool) -> Result<Self> {
        match (asked, needs.contains(&Need::Pods)) {
            (Some(Self::Local), true) => {
                Err(Error::usage("this lab needs Pods that really run, which the local back end cannot give")
                    .with_help("leave out --backend, and the lab runs on kind"))
            }
            (Some(asked), _) => Ok(asked),
            (None, false) if has_local_programs => Ok(Self::Local),
            (None, _) => Ok(Self::Kind),
        }
    }

    /// The programs that make a cluster of this kind.
    pub(crate) fn bundles(self) -> &'static [&'static Bundle] {
        match self {
            Self::Local => &[&pins::SERVERS, &pins::ETCD],
            Self::Kind => &[&pins::KIND],
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plan {
    pub backend: Backend,
    pub needs: Vec<Need>,
    /// The images to copy into a kind node.
    #[serde(default)]
    pub images: Vec<String>,
    /// What images do on simulated nodes.
    #[serde(default)]
    pub simulate: Simulate,
    /// The namespace that kubectl uses when none is given.
    pub namespace: String,
    /// A lasting cluster outlives the command that started it and keeps its data through a crash.
    pub lasting: bool,
    /// A lean cluster lacks the APIs and controllers for workloads, and so costs less to boot and to talk to.
    #[serde(default)]
    pub lean: bool,
    /// Set for a scenario's cluster.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub machine: Option<MachinePlan>,
}

/// The cluster stands in for Killercoda's, and has a machine for the scenario's scripts.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct MachinePlan {
    pub has_worker: bool,
}

impl Plan {
    pub fn new(backend: Backend, lab: &Lab, lasting: bool) -> Self {
        Self {
            backend,
            needs: lab.needs.clone(),
            images: lab.images.clone(),
            simulate: lab.simulate.clone(),
            namespace: lab.namespace.clone(),
            lasting,
            lean: false,
            machine: lab.scenario.as_ref().map(|scenario| MachinePlan { has_worker: scenario.has_worker }),
        }
    }

    /// A local cluster for no lab in particular.
    pub fn bare() -> Self {
        Self {
            backend: Backend::Local,
            needs: Vec::new(),
            images: Vec::new(),
            simulate: Simulate::default(),
            namespace: "default".to_owned(),
            lasting: false,
            lean: false,
            machine: None,
        }
    }

    /// As much of a cluster as replaying `lab` takes.
    pub fn for_replay(backend: Backend, lab: &Lab) -> Self {
        Self { lean: !lab.uses_workloads(), ..Self::new(backend, lab, false) }
    }
}

#[cfg(test)]
mod tests {
    use super::Backend::{Kind, Local};
    use super::*;

    #[test]
    fn kind_is_chosen_for_pods_and_where_the_local_programs_do_not_exist() {
        let choice = |asked, needs, has_local_programs| Backend::choose_given(asked, needs, has_local_programs).ok();
        assert_eq!(choice(None, &[], true), Some(Local));
        assert_eq!(choice(None, &[], false), Some(Kind));
        assert_eq!(choice(None, &[Need::Pods], true), Some(Kind));
        assert_eq!(choice(Some(Kind), &[], true), Some(Kind));
        assert_eq!(choice(Some(Local), &[Need::Pods], true), None);
    }
}
