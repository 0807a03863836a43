//! The API server's audit log, as a list of requests and their answers.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use memchr::memmem::Finder;
use serde_json::{Value, json};

use super::User;
use crate::lab::format::HistorySource;
use crate::text::matches_glob;

/// What the API server notes of a token that was issued to a Pod.
pub(super) const POD_CLAIM: &str = "\"authentication.kubernetes.io/pod-name\":";

#[derive(Default)]
pub struct History {
    log: Vec<u8>,
    /// Where each whole line of the log ends.
    ends: Vec<usize>,
    /// The `n` at which each cluster after the first begins.
    restarts: Vec<usize>,
    /// By the texts that were sought, so that no line is searched twice for them.
    searches: Mutex<HashMap<Vec<String>, Search>>,
}

#[derive(Default)]
struct Search {
    lines_searched: usize,
    found: Vec<usize>,
}

impl History {
    pub fn new(log: Vec<u8>) -> Self {
        Self { ends: memchr::memchr_iter(b'\n', &log).collect(), log, ..Self::default() }
    }

    /// Adds what the latest cluster has logged since. It may begin and end in the middle of a line.
    pub fn extend(&mut self, more: &[u8]) {
        self.ends.extend(memchr::memchr_iter(b'\n', more).map(|end| self.log.len() + end));
        self.log.extend_from_slice(more);
    }

    /// Adds the log of the attempt's next cluster.
    pub fn append(&mut self, log: &[u8]) {
        self.extend(b"\n");
        self.restarts.push(self.ends.len());
        self.extend(log);
    }

    /// Which of the attempt's clusters answered this entry, counted from 0.
    pub fn cluster_of(&self, entry: &Value) -> usize {
        self.restarts.partition_point(|start| entry["n"].as_u64() >= Some(*start as u64))
    }

    /// The entries whose line in the log has each of these keys with that text, at any depth.
    /// Only those are parsed, and only as they are asked for, which keeps a long history quick.
    pub fn entries(&self, fields: &[(&str, &str)]) -> impl DoubleEndedIterator<Item = Value> + use<'_> {
        self.lines(fields).filter_map(|(n, line)| entry(n, line))
    }

    /// Like `entries`, but only the learner's. A request with a ServiceAccount's token is theirs unless a Pod holds the token.
    pub fn learners(&self, fields: &[(&str, &str)]) -> impl DoubleEndedIterator<Item = Value> + use<'_> {
        let holds = |line: &[u8], text: &str| memchr::memmem::find(line, text.as_bytes()).is_some();
        let learner = format!("\"username\":\"{}\"", User::Learner.name());
        self.lines(fields).filter_map(move |(n, line)| {
            let has_token = holds(line, "\"username\":\"system:serviceaccount:") && !holds(line, POD_CLAIM);
            let mut entry = (has_token || holds(line, &learner)).then(|| entry(n, line))??;
            if has_token && entry["by"].as_str()?.starts_with("system:serviceaccount:") {
                let account = std::mem::replace(&mut entry["by"], User::Learner.role().into());
                if entry["impersonated"] == "" {
                    entry["impersonated"] = account;
                }
            }
            (entry["by"] == User::Learner.role()).then_some(entry)
        })
    }

    fn line(&self, n: usize) -> &[u8] {
        &self.log[n.checked_sub(1).map_or(0, |previous| self.ends[previous] + 1)..self.ends[n]]
    }

    fn lines(&self, fields: &[(&str, &str)]) -> impl DoubleEndedIterator<Item = (usize, &[u8])> + use<'_> {
        // Other text may be escaped in the log, so it is left for the caller to compare.
        let is_plain = |text: &str| text.chars().all(|letter| letter.is_ascii_alphanumeric() || "-.:".contains(letter));
        let needles =
            fields.iter().filter(|(_, text)| is_plain(text)).map(|(key, text)| format!("\"{key}\":\"{text}\""));
        let needles: Vec<String> = needles.collect();
        let finders: Vec<Finder> = needles.iter().map(Finder::new).collect();
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        let search = searches.entry(needles.clone()).or_default();
        let unsearched = std::mem::replace(&mut search.lines_searched, self.ends.len())..self.ends.len();
        search.found.extend(unsearched.filter(|n| finders.iter().all(|finder| finder.find(self.line(*n)).is_some())));
        search.found.clone().into_iter().map(|n| (n, self.line(n)))
    }

    /// The entries that `filter` asks for. `namespace` is the lab's.
    pub fn select(&self, filter: &HistorySource, namespace: &str) -> Vec<Value> {
        let resource = filter.resource.split('.').next().unwrap_or_default();
        let subresource = filter.subresource.as_deref().filter(|name| !name.is_empty());
        let sought = [
            ("resource", resource),
            ("name", filter.name.as_deref().unwrap_or("*")),
            ("subresource", subresource.unwrap_or("*")),
            (
                "verb",
                if let [verb] = &filter.verbs[..]
                    && verb != "write"
                {
                    verb
                } else {
                    "*"
                },
            ),
        ];
        let by = filter.by.as_deref().unwrap_or(User::Learner.role());
        let is_wanted = |entry: &Value| is_wanted(filter, namespace, entry);
        if by == User::Learner.role() {
            self.learners(&sought).filter(is_wanted).collect()
        } else {
            self.entries(&sought).filter(is_wanted).collect()
        }
    }
}

/// `namespace` is the lab's.
pub(crate) fn is_wanted(filter: &HistorySource, namespace: &str, entry: &Value) -> bool {
    let (resource, group) = filter
        .resource
        .split_once('.')
        .map_or((filter.resource.as_str(), None), |(plural, group)| (plural, Some(group)));
    let fits = |value: &Value, wanted: &str| wanted == "*" || value == wanted;
    let by = filter.by.as_deref().unwrap_or(User::Learner.role());
    entry["resource"] == resource
                && fits(&entry["group"], group.unwrap_or("*"))
                && matches_glob(filter.name.as_deref().unwrap_or("*"), entry["name"].as_str().unwrap_or_default())
                && (!filter.ok || entry["ok"] == true && entry["dryRun"] == false)
                && (entry["namespace"] == "" || resource == "namespaces" || fits(&entry["namespace"], filter.namespace.as_deref().unwrap_or(namespace)))
                && fits(&entry["subresource"], filter.subresource.as_deref().unwrap_or_default())
                && fits(&entry["by"], by)
                && (filter.verbs.is_empty() || filter.verbs.iter().any(|verb| entry["verb"] == **verb || (verb == "write" && is_write(entry))))
                // A dry run changes nothing, so it is no write.
                && !(entry["dryRun"] == true && filter.verbs.iter().any(|verb| verb == "write"))
}

pub fn is_write(entry: &Value) -> bool {
    matches!(entry["verb"].as_str(), Some("create" | "update" | "patch"))
}

/// Every field is always there, so that an expression need not ask. A line cut short by a crash gives nothing.
pub(super) fn entry(n: usize, line: &[u8]) -> Option<Value> {
    let mut event: Value = serde_json::from_slice(line).ok()?;
    let mut body =
        |key: &str| event.get_mut(key).map(Value::take).filter(|body| !body.is_null()).unwrap_or_else(|| json!({}));
    let (request, response) = (body("requestObject"), body("responseObject"));
    let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let (target, status) = (&event["objectRef"], &event["responseStatus"]);
    let code = status["code"].as_u64()?;
    let ok = (200..300).contains(&code);
    let uri = text(&event["requestURI"]);
    let query = uri.split_once('?').map_or("", |(_, query)| query);
    let name = [&target["name"], &response["metadata"]["name"], &request["metadata"]["name"]]
        .into_iter()
        .find(|name| name.is_string());
    let mut entry = json!({
        "n": n,
        "time": text(&event["stageTimestamp"]),
        "by": User::role_of(event["user"]["username"].as_str()?),
        "impersonated": text(&event["impersonatedUser"]["username"]),
        "agent": text(&event["userAgent"]),
        "verb": text(&event["verb"]),
        "uri": uri,
        "group": text(&target["apiGroup"]),
        "resource": text(&target["resource"]),
        "subresource": text(&target["subresource"]),
        "namespace": text(&target["namespace"]),
        "name": name.map(text).unwrap_or_default(),
        "dryRun": query.split('&').any(|pair| pair.starts_with("dryRun=")) || request["dryRun"].is_array(),
        "code": code,
        "ok": ok,
        "error": if ok { String::new() } else { text(&status["message"]) },
    });
    entry["request"] = request;
    entry["response"] = response;
    Some(entry)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn event(user: &str, verb: &str, subresource: &str, query: &str) -> String {
        let target = json!({"resource": "deployments", "apiGroup": "apps", "namespace": "lab", "name": "web", "subresource": subresource});
        json!({"user": {"username": user}, "verb": verb, "requestURI": format!("/x{query}"), "objectRef": target, "responseStatus": {"code": 200}}).to_string()
    }

    #[test]
    fn a_damaged_line_costs_only_itself_and_gives_a_whole_entry_or_none() {
        let sound = event("labrun:learner", "get", "scale", "?dryRun=All");
        let fields = entry(0, sound.as_bytes()).unwrap().as_object().unwrap().len();
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let mut line = sound.clone().into_bytes();
            let start = rng.usize(..line.len());
            let patch = rng.choice([&b""[..], b"\"", b"null", b"[", b"}", b"\xff", b"\\", b"-1"]).unwrap();
            line.splice(start..line.len().min(start + rng.usize(..12)), patch.iter().copied());
            let history = History::new([&line, &b"\n"[..], sound.as_bytes(), b"\n"].concat());
            let entries: Vec<Value> = history.entries(&[]).collect();
            assert!(entries.iter().all(|entry| entry.as_object().unwrap().len() == fields));
            assert_eq!(entries.last(), entry(1, sound.as_bytes()).as_ref());
        }
    }

    #[test]
    fn a_log_that_comes_in_pieces_gives_what_a_reading_of_every_line_gives() {
        for seed in 0..50 {
            let mut rng = fastrand::Rng::with_seed(seed);
            let mut line = |_| {
                let (verb, subresource) = (rng.choice(["get", "patch"]).unwrap(), rng.choice(["", "scale"]).unwrap());
                event(rng.choice(["labrun:learner", "labrun:lab"]).unwrap(), verb, subresource, "") + "\n"
            };
            let log: String = (0..20).map(&mut line).collect();
            let filter = HistorySource {
                resource: "deployments".into(),
                subresource: Some("scale".into()),
                verbs: vec!["get".into()],
                ..Default::default()
            };
            let (mut history, mut read) = (History::default(), 0);
            while read < log.len() {
                let end = log.len().min(read + rng.usize(..900));
                history.extend(&log.as_bytes()[std::mem::replace(&mut read, end)..end]);
                let lines = log[..end].split_inclusive('\n').filter(|line| line.ends_with('\n'));
                let entries = lines.enumerate().filter_map(|(n, line)| entry(n, line.as_bytes()));
                let naive =
                    entries.filter(|it| it["by"] == "learner" && it["verb"] == "get" && it["subresource"] == "scale");
                assert_eq!(history.select(&filter, "lab"), naive.collect::<Vec<_>>(), "{seed}");
            }
        }
    }

    #[test]
    fn an_entry_knows_its_cluster() {
        let log = event("labrun:learner", "get", "", "") + "\n";
        let mut history = History::new(log.clone().into_bytes());
        history.append(log.as_bytes());
        assert_eq!(history.entries(&[]).map(|entry| history.cluster_of(&entry)).collect::<Vec<_>>(), [0, 1]);
    }

    #[test]
    fn a_token_is_the_learners_unless_a_pod_holds_it() {
        let account = "system:serviceaccount:lab:web";
        let own = event(account, "get", "", "");
        let pods = own.replace("\"username\"", &format!("\"extra\":{{{POD_CLAIM}[\"a\"]}},\"username\""));
        let controllers = event("system:serviceaccount:kube-system:job-controller", "get", "", "");
        let history = History::new(format!("{own}\n{pods}\n{controllers}\n").into_bytes());
        let found = |by: Option<&str>| {
            let filter = HistorySource { resource: "deployments".into(), by: by.map(Into::into), ..Default::default() };
            history.select(&filter, "lab").iter().map(|it| json!([it["by"], it["impersonated"]])).collect::<Value>()
        };
        assert_eq!(found(None), json!([["learner", account]]));
        assert_eq!(found(Some(account)), json!([[account, ""], [account, ""]]));
    }

    #[test]
    fn an_entry_has_the_fields_that_lint_allows() {
        let found = entry(0, event("labrun:learner", "get", "", "").as_bytes()).unwrap();
        let known = [&crate::lab::format::ENTRY_FIELDS[..], &crate::lab::format::BODY_FIELDS].concat();
        assert_eq!(Vec::from_iter(found.as_object().unwrap().keys()), known);
    }

    #[test]
    fn by_default_only_the_learners_requests_for_the_object_itself_count() {
        let lines = [
            event("labrun:learner", "patch", "", ""),
            event("labrun:lab", "patch", "", ""),
            event("labrun:learner", "patch", "scale", ""),
            event("labrun:learner", "get", "", "")[..90].to_owned(),
            event("labrun:learner", "patch", "", "?dryRun=All"),
            event("labrun:learner", "get", "", ""),
        ];
        let history = History::new((lines.join("\n") + "\n").into_bytes());
        let found = |filter: HistorySource, namespace| {
            let entries = history.select(&HistorySource { resource: "deployments.apps".into(), ..filter }, namespace);
            entries.iter().map(|entry| entry["n"].as_u64().unwrap()).collect::<Vec<_>>()
        };
        assert_eq!(found(HistorySource::default(), "lab"), [0, 4, 5]);
        assert_eq!(found(HistorySource::default(), "other"), [0_u64; 0]);
        let any = Some("*".to_owned());
        assert_eq!(
            found(
                HistorySource {
                    by: any.clone(),
                    subresource: any,
                    verbs: vec!["write".into()],
                    ..HistorySource::default()
                },
                "lab"
            ),
            [0, 1, 2]
        );
    }
}
