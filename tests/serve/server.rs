//! A running server, and requests to it.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Command, Stdio};

use serde_json::{Value, json};

use crate::common::{User, eventually};
use crate::socket::Socket;

pub struct Server {
    pub process: Child,
    /// Its host and port.
    pub address: String,
    /// The secrets of the links that it printed.
    pub join: Option<String>,
    pub instructor_link: String,
}

#[derive(Debug)]
pub struct Answer {
    pub status: u16,
    pub head: String,
    pub body: String,
}

impl Answer {
    #[track_caller]
    pub fn json(&self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        serde_json::from_str(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or_default()
    }

    /// As a browser would send it back.
    #[track_caller]
    pub fn cookie(&self) -> String {
        assert_eq!(self.status, 200, "{}", self.body);
        self.header("set-cookie").split(';').next().unwrap().to_owned()
    }
}

pub fn secret_of(link: &str) -> String {
    link.trim().split_once('#').unwrap().1.to_owned()
}

impl Server {
    /// Its data is in the user's folder `data`.
    pub fn start(user: &User, class: &str, flags: &[&str]) -> Self {
        Self::run(user.command(&[&["serve", class, "--listen", "127.0.0.1:0", "--data", "data"], flags].concat()))
    }

    pub fn run(mut command: Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let first = lines.next().expect("the server starts");
        let join = first.starts_with("Learners join").then(|| secret_of(&first));
        let last = if join.is_some() { lines.next().unwrap() } else { first };
        let address = last.split('/').nth(2).unwrap().to_owned();
        Self { process, address, join, instructor_link: secret_of(&last) }
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    /// `request` is a method and a path.
    pub fn send(&self, request: &str, headers: &[(&str, &str)], body: &Value) -> Answer {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let headers: String = headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let usual =
            format!("Host: {}\r\nContent-Type: application/json\r\nContent-Length: {}", self.address, body.len());
        stream.write_all(format!("{request} HTTP/1.1\r\n{headers}{usual}\r\n\r\n{body}").as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let head: Vec<String> =
            reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty()).collect();
        let mut answer = Answer { status: head[0][9..12].parse().unwrap(), head: head.join("\n"), body: String::new() };
        reader.take(answer.header("content-length").parse().unwrap_or(0)).read_to_string(&mut answer.body).unwrap();
        answer
    }

    /// As the page would send it.
    pub fn ask(&self, request: &str, cookie: &str, body: Value) -> Answer {
        self.send(request, &[("Origin", &self.origin()), ("Cookie", cookie)], &body)
    }

    pub fn enter(&self, secret: &str) -> Answer {
        self.ask("POST /api/enter", "", json!({ "secret": secret }))
    }

    /// Gives the newcomer's cookie.
    pub fn join(&self, name: &str) -> String {
        self.ask("POST /api/enter", "", json!({ "secret": self.join, "name": name })).cookie()
    }

    pub fn instructor(&self) -> String {
        self.enter(&self.instructor_link).cookie()
    }

    /// The learner's seat, awake.
    pub fn seat(&self, assignment: &str, cookie: &str) -> Socket {
        let mut socket = Socket::open(self, &format!("/api/seat/{assignment}"), cookie);
        socket.wake();
        socket
    }

    /// Waits until the instructor's view of the learner at this place in the class is as wanted.
    #[track_caller]
    pub fn await_learner(&self, index: usize, what: &str, holds: impl Fn(&Value) -> bool) {
        let cookie = self.instructor();
        eventually(what, || holds(&self.ask("GET /api/class", &cookie, Value::Null).json()["learners"][index]));
    }

    /// The ids of its processes and all below it.
    pub fn family(&self) -> Vec<u32> {
        let parent = |id: u32| {
            let stat = std::fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
            Some((id, stat.rsplit_once(") ")?.1.split(' ').nth(1)?.parse::<u32>().ok()?))
        };
        let ids =
            std::fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        let parents: Vec<(u32, u32)> = ids.filter_map(parent).collect();
        let mut family = vec![self.process.id()];
        for index in 0.. {
            let Some(&member) = family.get(index) else { break };
            family.extend(parents.iter().filter(|(_, parent)| *parent == member).map(|(id, _)| id));
        }
        family
    }
}

/// One that has ended and only waits to be reaped is not.
pub fn is_alive(id: u32) -> bool {
    std::fs::read_to_string(format!("/proc/{id}/stat")).is_ok_and(|stat| !stat.contains(") Z "))
}

/// It is killed as `kill -9` would, and none of its processes may outlast that.
impl Drop for Server {
    fn drop(&mut self) {
        let family = self.family();
        let _ = self.process.kill();
        let _ = self.process.wait();
        eventually("the server's processes are gone", || !family.iter().copied().any(is_alive));
    }
}
