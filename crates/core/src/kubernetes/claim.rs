//! PersistentVolumeClaims, and where they are mounted.

use std::collections::{BTreeSet, HashSet};

use serde::Deserialize;
use serde_json::Value;

use super::files::{absolute, mount_point};
use super::workload::{Workload, capital, is_leaving};
use super::{
    Awaited, Judged, Work, bad_parameter, because, ensure_alike, ensure_named, items, listed, name, one_or_more, or,
    stall, text,
};
use crate::check::Stall;

const MODES: [(&str, &str); 4] =
    [("ReadWriteOnce", "RWO"), ("ReadOnlyMany", "ROX"), ("ReadWriteMany", "RWX"), ("ReadWriteOncePod", "RWOP")];

#[derive(Deserialize)]
pub struct Request {
    claim: Value,
    size: Value,
    modes: Value,
    class: Value,
}

fn modes(list: &Value) -> Option<BTreeSet<&'static str>> {
    let full =
        |mode: &Value| MODES.into_iter().find(|(long, short)| mode == long || mode == short).map(|(long, _)| long);
    one_or_more(list).iter().map(full).collect()
}

fn class(claim: &Value) -> &Value {
    or(&claim["metadata"]["annotations"]["volume.beta.kubernetes.io/storage-class"], &claim["spec"]["storageClassName"])
}

impl Request {
    pub fn judge(&self) -> Judged {
        let (name, spec) = (name(&self.claim), &self.claim["spec"]);
        if is_leaving(&self.claim) {
            return because(format!("The claim {name} is being deleted. It goes once no Pod uses it."));
        }
        ensure_alike(&format!("The size of the claim {name}"), &spec["resources"]["requests"]["storage"], &self.size)?;
        let Some(wanted) = modes(&self.modes) else {
            return bad_parameter(format!("`modes` may have {}", listed(MODES.map(|(long, _)| long))));
        };
        let found = modes(&spec["accessModes"]).unwrap_or_default();
        if !self.modes.is_null() && found != wanted {
            return because(format!(
                "The claim {name} has the access modes {}, and the task asks for {}.",
                listed(found),
                listed(wanted)
            ));
        }
        ensure_named(&format!("The StorageClass of the claim {name}"), class(&self.claim), &self.class)
    }
}

#[derive(Deserialize)]
pub struct Bound {
    claim: Value,
    volume: Value,
}

impl Awaited for Bound {
    fn judge(&self, _: &Work) -> Judged {
        let name = name(&self.claim);
        let phase = self.claim["status"]["phase"].as_str().unwrap_or("Pending");
        if phase == "Bound" && !self.claim["spec"]["volumeName"].is_string() {
            return because(format!("The claim {name} has no volume, whatever its status says."));
        }
        if phase == "Bound" {
            return ensure_named(
                &format!("The volume of the claim {name}"),
                &self.claim["spec"]["volumeName"],
                &self.volume,
            );
        }
        let advice = match text(class(&self.claim)) {
            _ if phase == "Lost" => "Its volume is gone.".to_owned(),
            "" => "It has no StorageClass, so it needs a free volume with none, that is as large and has its access modes.".to_owned(),
            class => format!(
                "It needs a volume of the class {class} that is as large and has its access modes. Some classes wait for a Pod to use the claim."
            ),
        };
        because(format!("The claim {name} is {phase}. {advice}"))
    }

    fn stall(&self, _: &Work) -> Option<Stall> {
        Some(if self.claim["status"]["phase"] == "Bound" { Stall::default() } else { stall::of_claim() })
    }
}

#[derive(Deserialize)]
pub struct Mounted {
    workload: Value,
    claim: String,
    container: Option<String>,
    path: Option<String>,
    read_only: Option<bool>,
}

impl Mounted {
    /// The names of the workload's volumes that are the claim, each with whether it is read-only.
    fn volumes<'a>(&self, workload: Workload<'a>) -> HashSet<(&'a str, bool)> {
        let owner = name(workload.object);
        let is_claim = |volume: &&Value| {
            volume["persistentVolumeClaim"]["claimName"] == *self.claim
                || volume["ephemeral"].is_object() && self.claim == format!("{owner}-{}", text(&volume["name"]))
        };
        let is_source = |template: &&Value| {
            let ordinal = self.claim.strip_prefix(&format!("{}-{owner}-", name(template)));
            ordinal.is_some_and(|ordinal| ordinal.parse::<u32>().is_ok())
        };
        let own = items(&workload.spec()["volumes"]).iter().filter(is_claim);
        let own = own.map(|volume| (text(&volume["name"]), volume["persistentVolumeClaim"]["readOnly"] == true));
        let templates = items(&workload.object["spec"]["volumeClaimTemplates"]).iter().filter(is_source);
        own.chain(templates.map(|template| (name(template), false))).collect()
    }

    pub fn judge(&self) -> Judged {
        let (workload, claim) = (Workload::new(&self.workload)?, &self.claim);
        let volumes = self.volumes(workload);
        if volumes.is_empty() {
            return because(format!("No volume of {} is the claim {claim}.", workload.title()));
        }
        let is_of = |mount: &Value, is_read_only| volumes.contains(&(text(&mount["name"]), is_read_only));
        let is_claims = |mount: &&Value| is_of(mount, true) || is_of(mount, false);
        let is_close = |container: &Value| items(&container["volumeMounts"]).iter().any(|mount| is_claims(&mount));
        workload.in_some_container(self.container.as_deref(), is_close, |container| {
            let whose = capital(&workload.naming(container));
            let mounts: Vec<&Value> = items(&container["volumeMounts"]).iter().filter(is_claims).collect();
            let is_there = |mount: &&&Value| self.path.as_ref().is_none_or(|path| mount_point(mount) == absolute(path));
            let Some(mount) = mounts.iter().find(is_there) else {
                if mounts.is_empty() {
                    return because(format!("{whose} has the claim {claim} as a volume, and no volumeMount of it."));
                }
                let points = listed(mounts.iter().map(|mount| text(&mount["mountPath"])));
                let path = self.path.as_deref().unwrap_or_default();
                return because(format!("{whose} mounts the claim {claim} at {points}, and the task asks for {path}."));
            };
            match (self.read_only, mount["readOnly"] == true || is_of(mount, true)) {
                (Some(true), false) => {
                    because(format!("{whose} can write to the claim {claim}, and the task asks for a read-only mount."))
                }
                (Some(false), true) => {
                    because(format!("{whose} mounts the claim {claim} read-only, and must be able to write to it."))
                }
                _ => Ok(()),
            }
        })
    }
}
