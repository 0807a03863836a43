//! What a container's probes find, and when.

use serde_json::{Value, json};

use super::container::{Container, seconds};
use super::runtime::no_such_program;
use super::world::Look;
use crate::addon::events::Event;
use crate::addon::object::{entry, items, text};
use crate::lab::simulate::Exits;
use crate::text::matches_glob;

/// One probe of a running container. It fails until some time, perhaps for ever, and passes from then on.
struct Probe<'a> {
    /// `Startup`, `Liveness` or `Readiness`.
    kind: &'static str,
    spec: &'a Value,
    /// When it may first be tried.
    begins: i64,
    finding: Finding,
}

#[derive(Default)]
struct Finding {
    /// If it is a neighbour that has stopped answering, when that was.
    fails_from: i64,
    passes_from: Option<i64>,
    /// What it says while it fails.
    message: String,
    /// A probe that cannot be tried neither passes nor counts as failed.
    is_error: bool,
}

impl<'a> Probe<'a> {
    fn of(look: &Look, all: &[Container<'a>], own: &Container<'a>, kind: &'static str, after: i64) -> Option<Self> {
        let spec = own.spec.get(format!("{}Probe", kind.to_lowercase()))?;
        let begins = after.max(own.status.running_since()? + spec["initialDelaySeconds"].as_i64().unwrap_or(0));
        Some(Self { kind, spec, begins, finding: find(look, all, own, spec) })
    }

    fn setting(&self, key: &str, default: i64) -> i64 {
        self.spec[key].as_i64().unwrap_or(default).max(1)
    }

    fn period(&self) -> i64 {
        self.setting("periodSeconds", 10)
    }

    /// The first try at `time` or later.
    fn next_try(&self, time: i64) -> i64 {
        self.begins + ((time - self.begins).max(0) + self.period() - 1) / self.period() * self.period()
    }

    fn passes_at(&self) -> Option<i64> {
        Some(self.next_try(self.finding.passes_from?) + (self.setting("successThreshold", 1) - 1) * self.period())
    }

    /// When it has failed this often in a row, if it does.
    fn has_failed_at(&self, times: i64) -> Option<i64> {
        // A kubelet's clock for probes starts before the container does, so with no delay the first try is a period away.
        let is_delayed = self.spec["initialDelaySeconds"].as_i64().is_some_and(|delay| delay > 0);
        let first = self.next_try(self.finding.fails_from.max(self.begins + i64::from(!is_delayed)));
        let last = first + (times - 1) * self.period();
        self.finding.passes_from.is_none_or(|passes| last < passes).then_some(last)
    }

    fn gives_up_at(&self) -> Option<i64> {
        self.has_failed_at(self.setting("failureThreshold", 3)).filter(|_| !self.finding.is_error)
    }

    fn warning(&self) -> Event {
        let outcome = if self.finding.is_error { "errored and resulted in unknown state" } else { "failed" };
        Event::warning("Unhealthy", format!("{} probe {outcome}: {}", self.kind, self.finding.message))
    }

    /// Warns for as long as it fails.
    fn warn(&self, look: &mut Look, own: &Container) {
        let first = if self.kind == "Readiness" { Some(self.begins) } else { self.has_failed_at(1) };
        if self.finding.passes_from.is_none_or(|passes| look.world.now < passes)
            && first.is_some_and(|first| look.has_come(first))
        {
            own.tell(look, self.warning());
        }
    }
}

/// A running container's probes. The other two wait for the startup probe.
pub struct Probes<'a> {
    startup: Option<Probe<'a>>,
    liveness: Option<Probe<'a>>,
    readiness: Option<Probe<'a>>,
    starts_at: Option<i64>,
    /// Whether its `postStart` hook would fail now.
    pub fails_hook: bool,
}

impl<'a> Probes<'a> {
    pub fn of(look: &Look, all: &[Container<'a>], own: &Container<'a>) -> Self {
        let since = own.status.running_since();
        let startup = Probe::of(look, all, own, "Startup", 0);
        let passes_at = startup.as_ref().map_or(since, Probe::passes_at);
        // Once it has passed it is never tried again, whatever has become of what it asks.
        let starts_at =
            if own.status.is_started { passes_at.filter(|at| *at <= look.world.now).or(since) } else { passes_at };
        let later = |kind| Probe::of(look, all, own, kind, starts_at?);
        let startup = startup.filter(|_| !own.status.is_started);
        let fails_hook = fails_hook(look, all, own);
        Self { startup, liveness: later("Liveness"), readiness: later("Readiness"), starts_at, fails_hook }
    }

    /// When a probe has the container killed, and what is then said.
    pub fn kill(&self, own: &Container) -> Option<(i64, [Event; 2])> {
        let (probe, time) = self.startup.iter().chain(&self.liveness).find_map(|it| Some((it, it.gives_up_at()?)))?;
        let message = format!("Container {} failed {} probe, will be restarted", own.name(), probe.kind.to_lowercase());
        Some((time, [probe.warning(), Event::normal("Killing", message)]))
    }

    pub fn is_started(&self, look: &mut Look) -> bool {
        self.starts_at.is_some_and(|time| look.has_come(time))
    }

    pub fn is_ready(&self, look: &mut Look) -> bool {
        let passes_at = self.readiness.as_ref().map_or(self.starts_at, Probe::passes_at);
        self.is_started(look) && passes_at.is_some_and(|time| look.has_come(time))
    }

    pub fn warn(&self, look: &mut Look, own: &Container) {
        self.startup.iter().chain(&self.liveness).chain(&self.readiness).for_each(|probe| probe.warn(look, own));
    }
}

/// Any answer will do for an HTTP hook, so only its port counts.
fn fails_hook(look: &Look, all: &[Container], own: &Container) -> bool {
    let hook = &own.spec["lifecycle"]["postStart"];
    let probe = hook.get("httpGet").map_or_else(|| json!({ "exec": hook["exec"] }), |get| json!({ "tcpSocket": get }));
    find(look, all, own, &probe).passes_from.is_none_or(|passes| look.world.now < passes)
}

fn find(look: &Look, all: &[Container], own: &Container, probe: &Value) -> Finding {
    let passes = || Finding { passes_from: Some(0), ..Finding::default() };
    let error = |message| Finding { message, is_error: true, ..Finding::default() };
    let Some((kind, action)) = ["httpGet", "tcpSocket", "grpc"].iter().find_map(|key| Some((*key, probe.get(key)?)))
    else {
        return match run(own, &probe["exec"]) {
            Ok(()) => passes(),
            Err(Failure::Exit(output)) => Finding { message: output, ..Finding::default() },
            Err(Failure::NoProgram(why)) => error(why),
        };
    };
    let port = &action["port"];
    let number = port.as_u64().or_else(|| entry(&own.spec["ports"], "name", text(port))["containerPort"].as_u64());
    let Some(port) = number.and_then(|number| u16::try_from(number).ok()) else {
        return error(format!("strconv.Atoi: parsing {:?}: invalid syntax", text(port)));
    };
    if look.table().is_none() {
        return passes();
    }

    let host = action["host"].as_str().unwrap_or(&look.address);
    let target = format!("{host}:{port}");
    let path = format!("/{}", text(&action["path"]).trim_start_matches('/'));
    let refused = format!("dial tcp {target}: connect: connection refused");
    let message = match kind {
        "httpGet" => format!("Get \"{}://{target}{path}\": {refused}", text(&action["scheme"]).to_lowercase()),
        "grpc" => {
            let timeout = probe["timeoutSeconds"].as_i64().unwrap_or(1);
            format!("timeout: failed to connect service {target:?} within {timeout}s: context deadline exceeded")
        }
        _ => refused,
    };
    // The kubelet probes from the node, so that is what `localhost` means. A Pod's containers share their ports.
    let reaches_pod = host == look.address || look.pod["spec"]["hostNetwork"] == true;
    let servers = all.iter().filter(|it| it.serves() && reaches_pod);
    let servers = servers.filter_map(|it| Some((it, it.does.listens.as_ref()?.get(&port.to_string())?)));
    let Some((server, paths)) =
        servers.min_by_key(|(it, _)| (it.status.running_since().is_none(), it.name() != own.name()))
    else {
        return Finding { message, ..Finding::default() };
    };
    let opens = server.status.running_since().map(|since| since + seconds(server.does.starts_after));
    let page = path.split(['?', '#']).next().unwrap_or_default();
    if kind != "httpGet" || paths.iter().any(|pattern| matches_glob(pattern, page)) {
        let fails_from = server.status.last.as_ref().and_then(|last| last.finished).unwrap_or(0);
        return Finding { fails_from, passes_from: opens, message, is_error: false };
    }
    let is_open = opens.is_some_and(|opens| opens <= look.world.now);
    Finding {
        message: if is_open { "HTTP probe failed with statuscode: 404".to_owned() } else { message },
        ..Finding::default()
    }
}

enum Failure {
    /// With what the command prints.
    Exit(String),
    NoProgram(String),
}

/// How a probe's or a hook's command ends. Nothing is run, so it passes unless the lab's table says otherwise.
fn run(container: &Container, exec: &Value) -> Result<(), Failure> {
    let words: Vec<_> = items(&exec["command"]).iter().map(text).collect();
    let Some(does) = container.image.and_then(|(_, image)| image.command(&words)) else { return Ok(()) };
    if does.not_found == Some(true) {
        let cause = no_such_program(words.first().unwrap_or(&""));
        let start = "rpc error: code = Unknown desc = failed to exec in container: failed to start exec";
        return Err(Failure::NoProgram(format!("{start}: OCI runtime exec failed: exec failed: {cause}")));
    }
    match does.exits {
        Some(Exits::With(1..)) => Err(Failure::Exit(does.logs.clone().unwrap_or_default())),
        _ => Ok(()),
    }
}
