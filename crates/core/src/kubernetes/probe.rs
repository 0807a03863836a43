//! A container's probes.

use serde::Deserialize;
use serde_json::Value;

use super::workload::{Workload, capital, port_number};
use super::{Judged, bad_parameter, because, differs, ensure_alike, entries, items, plain, text};

const HANDLERS: [&str; 4] = ["httpGet", "tcpSocket", "grpc", "exec"];
/// A probe that takes longer than this to fail is as good as none. A startup probe is meant to be patient.
const MAX_MINUTES_TO_FAIL: i64 = 15;
const MAX_MINUTES_TO_START: i64 = 60;
const ALWAYS_THERE: [&str; 10] =
    ["/", ".", "/tmp", "/etc", "/proc", "/dev/null", "/etc/hostname", "/etc/hosts", "/etc/passwd", "/etc/resolv.conf"];

#[derive(Deserialize)]
pub struct Probe {
    workload: Value,
    container: Option<String>,
    kind: String,
    by: Option<String>,
    path: Option<String>,
    port: Value,
    command: Value,
    /// By the names of their fields.
    timings: Value,
}

fn timing(probe: &Value, field: &str) -> i64 {
    probe[field].as_i64().unwrap_or(match field {
        "initialDelaySeconds" => 0,
        "periodSeconds" => 10,
        "failureThreshold" => 3,
        _ => 1,
    })
}

/// A command's words, without a shell that only runs them.
fn words(command: &Value) -> Vec<String> {
    let split = |line: &str| shlex::split(line).unwrap_or_else(|| vec![line.to_owned()]);
    let mut words = command.as_str().map_or_else(|| items(command).iter().map(plain).collect(), split);
    if let [shell, flag, line] = &words[..]
        && ["sh", "bash", "ash"].contains(&program(shell))
        && ["-c", "-lc"].contains(&flag.as_str())
    {
        words = split(&line.trim().replace('\n', "; "));
    }
    if let Some(first) = words.first_mut() {
        *first = program(first).to_owned();
    }
    words
}

/// Without a folder that is on every PATH.
fn program(path: &str) -> &str {
    ["/bin/", "/usr/bin/"].iter().find_map(|folder| path.strip_prefix(folder)).unwrap_or(path)
}

/// Whether the last thing that a command does is sure to succeed. What other programs do cannot be known.
fn cannot_fail(words: &[String]) -> bool {
    let line =
        words.join(" ").replace("||", ";").replace("2>&1", "").replace("> /dev/null", "").replace(">/dev/null", "");
    let line = line.trim_end_matches([';', ' ']);
    let (earlier, last) = line.rsplit_once(';').unwrap_or(("", line));
    let may_exit_sooner = earlier.split([' ', ';']).any(|word| ["exit", "set"].contains(&word));
    let is_harmless = |command: &str| {
        let words: Vec<&str> = command.split_whitespace().collect();
        let Some((first, rest)) = words.split_first() else { return true };
        let mut operands = rest.iter().filter(|word| !word.starts_with('-') && **word != "]");
        match program(first) {
            "true" | ":" | "echo" | "printf" | "sleep" => true,
            "exit" => rest.iter().all(|code| *code == "0"),
            "ls" | "cat" | "stat" | "test" | "[" | "pwd" | "date" | "id" | "whoami" | "hostname" | "uptime" | "env" => {
                operands.all(|path| ALWAYS_THERE.contains(path))
            }
            _ => false,
        }
    };
    !words.is_empty() && !may_exit_sooner && !last.contains(['|', '>', '$', '`']) && last.split("&&").all(is_harmless)
}

/// The kubelet probes from the node, so that is what `localhost` means.
fn ensure_own_host(probe: &Value, spec: &Value, what: &str) -> Judged {
    let host = text(super::or(&probe["httpGet"]["host"], &probe["tcpSocket"]["host"]));
    if host.is_empty() || spec["hostNetwork"] == true && ["localhost", "127.0.0.1", "::1"].contains(&host) {
        return Ok(());
    }
    because(format!("{} asks the host {host} from the node, and so says nothing of this container.", capital(what)))
}

impl Probe {
    pub fn judge(&self) -> Judged {
        let (workload, kind) = (Workload::new(&self.workload)?, &self.kind);
        if !["readiness", "liveness", "startup"].contains(&kind.as_str()) {
            return bad_parameter("`kind` must be readiness, liveness or startup");
        }
        if self.by.as_deref().is_some_and(|by| !HANDLERS.contains(&by)) {
            return bad_parameter(format!("`by` must be one of {}", HANDLERS.join(", ")));
        }
        let field = format!("{kind}Probe");
        let has_one = |container: &Value| container[&field].is_object();
        workload.in_some_container(self.container.as_deref(), has_one, |container| {
            let whose = workload.naming(container);
            if !has_one(container) {
                return because(format!("{} has no {kind} probe.", capital(&whose)));
            }
            let what = format!("the {kind} probe of {whose}");
            self.ensure_handler(&container[&field], container, &what)?;
            ensure_own_host(&container[&field], workload.spec(), &what)?;
            self.ensure_timings(&container[&field], &what)
        })
    }

    fn ensure_handler(&self, probe: &Value, container: &Value, what: &str) -> Judged {
        let by = HANDLERS.into_iter().find(|handler| probe[handler].is_object()).unwrap_or_default();
        let implied = self.path.as_ref().map(|_| "httpGet").or((!self.command.is_null()).then_some("exec"));
        if let Some(wanted) = self.by.as_deref().or(implied).filter(|wanted| *wanted != by) {
            return because(format!("{} uses {by}, and the task asks for {wanted}.", capital(what)));
        }
        let handler = &probe[by];
        let rooted = |path: &str| format!("/{}", path.strip_prefix('/').unwrap_or(path));
        if self.path.as_deref().is_some_and(|wanted| rooted(wanted) != rooted(text(&handler["path"]))) {
            return differs(&format!("The path of {what}"), &handler["path"], &self.path.clone().into());
        }
        let resolve = |port| port_number(port, items(&container["ports"]).iter());
        let port = &handler["port"];
        if !port.is_null() && resolve(port).is_none() {
            return because(format!(
                "The port of {what} is {}, and the container has no port of that name.",
                plain(port)
            ));
        }
        if !self.port.is_null() && (port.is_null() || resolve(port) != resolve(&self.port)) {
            return differs(&format!("The port of {what}"), port, &self.port);
        }
        let command = words(&handler["command"]);
        if !self.command.is_null() && command != words(&self.command) {
            return differs(&format!("The command of {what}"), &handler["command"], &self.command);
        }
        if self.command.is_null() && cannot_fail(&command) {
            return because(format!(
                "{} runs `{}`, which cannot fail and so tests nothing.",
                capital(what),
                command.join(" ")
            ));
        }
        Ok(())
    }

    fn ensure_timings(&self, probe: &Value, what: &str) -> Judged {
        for (field, wanted) in entries(&self.timings) {
            ensure_alike(&format!("In {what}, {field}"), &timing(probe, field).into(), wanted)?;
        }
        // What the task itself asks for is never too slow.
        let own = |field: &str, least| if self.timings[field].is_null() { timing(probe, field) } else { least };
        let tries = own("periodSeconds", 1).max(own("timeoutSeconds", 1)).saturating_mul(own("failureThreshold", 1));
        let seconds = own("initialDelaySeconds", 0).saturating_add(tries);
        let minutes = if self.kind == "startup" { MAX_MINUTES_TO_START } else { MAX_MINUTES_TO_FAIL };
        if seconds > minutes * 60 {
            return because(format!(
                "{} takes over {minutes} minutes to notice a fault, which is as good as having none.",
                capital(what)
            ));
        }
        Ok(())
    }
}
