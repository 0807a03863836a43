//! Asking the API server what it would make of an object, without changing anything.

use http::Method;
use serde_json::Value;

use super::{as_written, without_nulls};
use crate::cluster::{Address, Api, Refusal, Reply};
use crate::error::Result;
use crate::expr::last_applied;

/// A name that no object has, for a dry run beside the object itself.
const SPARE_NAME: &str = "labrun-dry-run";
/// A controller may write between the read of an object and the dry run of its replacement.
const TRIES: usize = 5;

/// What the API server would store for `object` if nothing of an earlier version were left. Nothing is changed.
pub async fn stored_alone(api: &Api, object: &Value, namespace: &str) -> Result<Reply> {
    let mut object = without_nulls(&as_written(object));
    let name = object["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let refusal = match replaced(api, &object, namespace).await? {
        None => return dry_run(api, Method::POST, &object, namespace).await,
        Some(Ok(stored)) => return Ok(Ok(stored)),
        Some(Err(refusal)) => refusal,
    };
    // Many fields cannot be changed, and can still be given to a new object.
    object["metadata"]["name"] = SPARE_NAME.into();
    let renamed = |stored: Value| serde_json::from_str(&stored.to_string().replace(SPARE_NAME, &name)).ok();
    Ok(dry_run(api, Method::POST, &object, namespace).await?.ok().and_then(renamed).ok_or(refusal))
}

/// The answer to a dry run of replacing the object, if there is one to replace.
async fn replaced(api: &Api, object: &Value, namespace: &str) -> Result<Option<Reply>> {
    let (address, mut reply) = (Address::of(object, namespace), None);
    for _ in (0..TRIES).filter(|_| address.name.is_some_and(|name| !name.is_empty())) {
        let Ok(now) = api.get(address).await? else { return Ok(None) };
        let mut replacement = object.clone();
        replacement["metadata"]["resourceVersion"] = now["metadata"]["resourceVersion"].clone();
        if !reply
            .insert(dry_run(api, Method::PUT, &replacement, namespace).await?)
            .as_ref()
            .is_err_and(|refusal| refusal.code == 409)
        {
            break;
        }
    }
    Ok(reply)
}

/// Whether the API server would refuse the change that `kubectl apply` of `object` makes to `now`.
pub(super) async fn is_change_refused(api: &Api, object: &Value, now: &Value) -> Result<bool> {
    let (address, mut patch) = (Address::of(now, ""), object.clone());
    add_removals(&mut patch, &as_written(&last_applied(now)));
    patch.get_mut("metadata").and_then(Value::as_object_mut).map(|metadata| metadata.remove("namespace"));
    let send = |kind| api.send(Method::PATCH, address, "?dryRun=All", Some((kind, &patch)));
    let reply = match send("application/strategic-merge-patch+json").await? {
        // A custom resource takes no strategic patch.
        Err(refusal) if refusal.code == 415 => send("application/merge-patch+json").await?,
        reply => reply,
    };
    Ok(reply.is_err_and(|refusal| is_invalid(&refusal)))
}

/// Gives `patch` a null for each key that it lacks and the manifest before it had.
fn add_removals(patch: &mut Value, before: &Value) {
    if let Some((patch, before)) = patch.as_object_mut().zip(before.as_object()) {
        before.iter().for_each(|(key, inner)| add_removals(patch.entry(key).or_insert(Value::Null), inner));
    }
}

pub(super) fn is_invalid(refusal: &Refusal) -> bool {
    matches!(refusal.code, 400 | 422)
}

pub(super) async fn dry_run(api: &Api, method: Method, object: &Value, namespace: &str) -> Result<Reply> {
    let address = Address::of(object, namespace);
    let address = if method == Method::POST { Address { name: None, ..address } } else { address };
    api.send(method, address, "?dryRun=All&fieldValidation=Strict", Some(("application/json", object))).await
}
