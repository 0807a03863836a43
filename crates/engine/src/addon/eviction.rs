//! Evicting Pods through the real Eviction API, without asking again and again for what was refused.

use std::collections::HashSet;

use serde_json::Value;

use super::control::{BUDGET, View};
use super::object::{namespace, selects, text, uid};
use crate::error::Result;

/// The budgets that cover `pod`.
pub fn budgets_of<'a>(pod: &'a Value, budgets: &'a [Value]) -> impl Iterator<Item = &'a Value> {
    let labels = &pod["metadata"]["labels"];
    budgets
        .iter()
        .filter(move |budget| namespace(budget) == namespace(pod) && selects(&budget["spec"]["selector"], labels))
}

/// Its controller must watch PodDisruptionBudgets.
#[derive(Default)]
pub struct Evictor {
    /// Each refusal, as the Pod and the versions of its budgets.
    refused: HashSet<String>,
}

impl Evictor {
    /// Whether `pod` was evicted. A refused eviction is tried again only when one of the Pod's budgets has changed.
    pub async fn evict(&mut self, view: &mut View, pod: &Value) -> Result<bool> {
        let budgets = view.list(BUDGET).await?;
        let versions: Vec<_> =
            budgets_of(pod, &budgets).map(|budget| text(&budget["metadata"]["resourceVersion"])).collect();
        let attempt = format!("{} {versions:?}", uid(pod));
        if self.refused.contains(&attempt) {
            return Ok(false);
        }
        let evicted = view.evict(pod).await?.is_some();
        self.refused.retain(|earlier| !earlier.starts_with(uid(pod)));
        // With no budget in sight, the one that refused is newer than the list, and may be gone again by the next.
        if !evicted && !versions.is_empty() {
            self.refused.insert(attempt);
        }
        Ok(evicted)
    }
}
