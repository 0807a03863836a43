//! Something that a user might ask of the API server, in the words of `kubectl auth can-i`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Request {
    /// As the lab wrote it.
    pub words: String,
    pub verb: String,
    pub resource: String,
    pub group: String,
    pub name: String,
    pub subresource: String,
    /// `None` for the lab's, and empty for all.
    pub namespace: Option<String>,
}

impl From<Request> for String {
    fn from(request: Request) -> Self {
        request.words
    }
}

impl TryFrom<String> for Request {
    type Error = String;

    fn try_from(words: String) -> Result<Self, String> {
        let wrong =
            || format!("`{words}` is not VERB RESOURCE[.GROUP][/NAME] [-n NAMESPACE | -A] [--subresource=NAME]");
        let mut parts = words.split([' ', '=']).filter(|part| !part.is_empty());
        let (verb, target) = parts.next().zip(parts.next()).ok_or_else(wrong)?;
        let (kind, name) = target.split_once('/').unwrap_or((target, ""));
        let (resource, group) = kind.split_once('.').unwrap_or((kind, ""));
        let [verb, resource, group, name] = [verb, resource, group, name].map(str::to_owned);
        let mut request = Self { words: words.clone(), verb, resource, group, name, ..Self::default() };
        while let Some(flag) = parts.next() {
            match flag {
                "-A" | "--all-namespaces" => request.namespace = Some(String::new()),
                "-n" | "--namespace" => request.namespace = Some(parts.next().ok_or_else(wrong)?.to_owned()),
                "--subresource" => request.subresource = parts.next().ok_or_else(wrong)?.to_owned(),
                _ => return Err(wrong()),
            }
        }
        Ok(request)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_request_reads_as_kubectl_reads_it() {
        let read = Request::try_from("get deployments.apps/web.v2 -n other --subresource=scale".to_owned()).unwrap();
        assert_eq!(
            [read.verb, read.resource, read.group, read.name, read.subresource],
            ["get", "deployments", "apps", "web.v2", "scale"]
        );
        assert_eq!(read.namespace.as_deref(), Some("other"));
        for wrong in ["get", "get pods web", "get pods -n"] {
            assert!(Request::try_from(wrong.to_owned()).is_err(), "{wrong}");
        }
    }
}
