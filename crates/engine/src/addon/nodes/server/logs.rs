//! `kubectl logs`: choosing among a container's lines, and following them.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures::{Stream, stream};
use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::Server;
use crate::addon::control::{NODE, POD};
use crate::addon::nodes::{is_simulated, kubelet};
use crate::addon::object::{entry, node_of, uid};
use crate::cluster::Address;
use crate::error::Result;

const POLL: Duration = Duration::from_millis(250);

type Line = (Timestamp, String);

/// The API server has checked these, and sends only those that were given.
pub struct Options {
    follow: bool,
    previous: bool,
    timestamps: bool,
    since: Timestamp,
    tail: usize,
    bytes_left: usize,
}

impl Options {
    pub fn parse(query: &str, now: Timestamp) -> Self {
        let given: HashMap<_, _> = form_urlencoded::parse(query.as_bytes()).collect();
        let is_set = |key| given.get(key).is_some_and(|value| value == "true");
        let limit = |key| given.get(key).and_then(|value| value.parse().ok()).unwrap_or(usize::MAX);
        let ago = |seconds: &str| now.checked_sub(SignedDuration::from_secs(seconds.parse().ok()?)).ok();
        let since = given.get("sinceSeconds").and_then(|seconds| ago(seconds));
        Self {
            follow: is_set("follow"),
            previous: is_set("previous"),
            timestamps: is_set("timestamps"),
            since: since.or_else(|| given.get("sinceTime")?.parse().ok()).unwrap_or(Timestamp::MIN),
            tail: limit("tailLines"),
            bytes_left: limit("limitBytes"),
        }
    }

    /// What is to be sent of the next `lines`. The tail is taken of the first ones only.
    fn print(&mut self, lines: &[Line]) -> Vec<u8> {
        let tail = std::mem::replace(&mut self.tail, usize::MAX);
        let lines = lines[lines.len().saturating_sub(tail)..].iter().filter(|(time, _)| *time >= self.since);
        let written =
            |(time, line): &Line| if self.timestamps { format!("{time:.9} {line}\n") } else { format!("{line}\n") };
        let mut bytes = lines.map(written).collect::<String>().into_bytes();
        bytes.truncate(self.bytes_left);
        self.bytes_left -= bytes.len();
        bytes
    }
}

/// The log of a container, piece by piece, or the kubelet's refusal.
pub async fn read(
    server: Arc<Server>,
    [namespace, name, container]: [&str; 3],
    options: Options,
) -> Result<Result<impl Stream<Item = Vec<u8>> + use<>, String>> {
    let Ok(pod) = server.api.get(Address { namespace: Some(namespace), name: Some(name), ..POD.all() }).await? else {
        return Ok(Err(format!("pod {name:?} does not exist")));
    };
    let node = server.api.get(Address { name: Some(node_of(&pod)), ..NODE.all() }).await?;
    if !node.is_ok_and(|node| is_simulated(&node)) {
        return Ok(Err(format!("{} is not a simulated node, and in this lab only those give logs", node_of(&pod))));
    }
    Ok(kubelet::logs::of(&pod, container, options.previous, &server.simulate).map(|lines| {
        let reader = Reader { server, pod, container: container.to_owned(), options, lines, sent: None };
        stream::unfold(reader, async |mut reader| Some((reader.next().await?, reader)))
    }))
}

/// Reads one run of a container.
struct Reader {
    server: Arc<Server>,
    pod: Value,
    container: String,
    options: Options,
    lines: Vec<Line>,
    /// How many of the lines have been dealt with.
    sent: Option<usize>,
}

impl Reader {
    async fn next(&mut self) -> Option<Vec<u8>> {
        while self.sent.is_some_and(|sent| sent >= self.lines.len()) {
            let is_running = status(&self.pod, &self.container)["state"]["running"].is_object();
            if !self.options.follow || self.options.previous || !is_running || self.options.bytes_left == 0 {
                return None;
            }
            tokio::time::sleep(POLL).await;
            self.refresh().await?;
        }
        let sent = self.sent.replace(self.lines.len()).unwrap_or(0);
        Some(self.options.print(&self.lines[sent..]))
    }

    /// Gives nothing once the run's log is gone.
    async fn refresh(&mut self) -> Option<()> {
        let pod = self.server.api.get(POD.of(&self.pod)).await.ok()?.ok().filter(|pod| uid(pod) == uid(&self.pod))?;
        let restarts = |pod| status(pod, &self.container)["restartCount"].as_i64().unwrap_or(0);
        self.options.previous = match restarts(&pod) - restarts(&self.pod) {
            0 => false,
            1 => true,
            _ => return None,
        };
        self.lines = kubelet::logs::of(&pod, &self.container, self.options.previous, &self.server.simulate).ok()?;
        self.pod = pod;
        Some(())
    }
}

fn status<'a>(pod: &'a Value, container: &str) -> &'a Value {
    let lists = ["containerStatuses", "initContainerStatuses", "ephemeralContainerStatuses"];
    let mut found = lists.into_iter().map(|list| entry(&pod["status"][list], "name", container));
    found.find(|status| !status.is_null()).unwrap_or(&Value::Null)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines() -> Vec<Line> {
        [(10, "one"), (20, "two"), (30, "thré")].map(|(time, line)| (at(time), line.to_owned())).into()
    }

    fn at(second: i64) -> Timestamp {
        Timestamp::from_second(second).unwrap()
    }

    #[test]
    fn options_choose_among_the_lines() {
        for (query, printed) in [
            ("", "one\ntwo\nthré\n".as_bytes()),
            ("tailLines=0", b""),
            ("tailLines=2&limitBytes=8", b"two\nthr\xc3"),
            ("tailLines=9&sinceSeconds=20", "two\nthré\n".as_bytes()),
            ("sinceSeconds=9223372036854775807&limitBytes=3", b"one"),
            ("sinceTime=1970-01-01T00%3A00%3A21Z&timestamps=true", "1970-01-01T00:00:30.000000000Z thré\n".as_bytes()),
        ] {
            assert_eq!(Options::parse(query, at(40)).print(&lines()), printed, "{query}");
        }
    }

    #[test]
    fn later_lines_have_no_tail_and_share_the_limit() {
        let mut options = Options::parse("tailLines=1&limitBytes=11", at(40));
        assert_eq!(options.print(&lines()[..2]), b"two\n");
        assert_eq!(options.print(&lines()), b"one\ntwo");
    }
}
