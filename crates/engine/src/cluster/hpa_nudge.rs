//! Runs the controller manager, and restarts it when an HPA targets a kind that it has not heard of.
//!
//! Left alone, the HPA controller looks for new kinds only every 30 s.

use std::collections::HashSet;

use futures::future::OptionFuture;
use futures::{StreamExt, stream};
use k8s_openapi::api::autoscaling::v2::HorizontalPodAutoscaler;
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::api::ListParams;
use kube::runtime::{WatchStreamExt, watcher};

use super::api::Api;
use super::hpa_rest::Rest;
use super::services::Program;
use crate::error::Result;

/// An API group and a kind in it.
type Kind = (String, String);

enum Seen {
    Served(Kind),
    Targeted(Kind),
}

/// `rest` is for a controller manager that runs nothing but the HPA controller.
pub(super) async fn run(api: Api, mut rest: Option<Rest>, launch: impl Fn() -> Result<Program>) -> Result<()> {
    // A controller manager knows the kinds that were there when it started.
    let listed = kube::Api::all(api.client()).list(&ListParams::default()).await;
    let mut known: HashSet<Kind> = listed.into_iter().flat_map(|list| list.items).filter_map(served).collect();
    let mut manager = launch()?;
    let crds = watcher(kube::Api::all(api.client()), watcher::Config::default()).default_backoff().applied_objects();
    let hpas = watcher(kube::Api::all(api.client()), watcher::Config::default()).default_backoff().applied_objects();
    let crds = crds.filter_map(|crd| async { served(crd.ok()?).map(Seen::Served) });
    let hpas = hpas.filter_map(|hpa| async { targeted(hpa.ok()?).map(Seen::Targeted) });
    let mut events = std::pin::pin!(stream::select(crds, hpas));

    let (mut served, mut targeted) = (HashSet::new(), HashSet::new());
    loop {
        tokio::select! {
            failure = manager.failure() => return Err(failure),
            Some(()) = OptionFuture::from(rest.as_mut().map(|rest| rest.pace(&manager))) => continue,
            Some(seen) = events.next() => match seen {
                Seen::Served(kind) => served.insert(kind),
                Seen::Targeted(kind) => targeted.insert(kind),
            },
        };
        if served.intersection(&targeted).any(|kind| !known.contains(kind)) {
            known.clone_from(&served);
            drop(manager);
            manager = launch()?;
        }
    }
}

fn served(crd: CustomResourceDefinition) -> Option<Kind> {
    let established =
        crd.status?.conditions?.iter().any(|found| found.type_ == "Established" && found.status == "True");
    established.then_some((crd.spec.group, crd.spec.names.kind))
}

fn targeted(hpa: HorizontalPodAutoscaler) -> Option<Kind> {
    let target = hpa.spec?.scale_target_ref;
    Some((target.api_version?.split_once('/')?.0.to_owned(), target.kind))
}
