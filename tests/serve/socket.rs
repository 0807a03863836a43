//! A seat's WebSocket, used as the page uses it.

use std::net::TcpStream;
use std::time::{Duration, Instant};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use serde_json::{Value, json};
use tungstenite::client::IntoClientRequest;
use tungstenite::{Message, WebSocket};

use crate::server::Server;

/// It is only there so that a broken test ends.
const DEADLINE: Duration = Duration::from_secs(300);

pub struct Socket {
    socket: WebSocket<TcpStream>,
    /// Every message so far, but for terminals' output.
    pub heard: Vec<Value>,
    /// What its own terminal, or without one any, has printed since the last command began.
    pub printed: String,
    terminal: Option<Value>,
    last_id: u64,
}

impl Socket {
    pub fn open(server: &Server, path: &str, cookie: &str) -> Self {
        let mut request = format!("ws://{}{path}", server.address).into_client_request().unwrap();
        request.headers_mut().insert("origin", server.origin().parse().unwrap());
        request.headers_mut().insert("cookie", cookie.parse().unwrap());
        let (socket, _) = tungstenite::client(request, TcpStream::connect(&server.address).unwrap()).unwrap();
        Self { socket, heard: Vec::new(), printed: String::new(), terminal: None, last_id: 0 }
    }

    pub fn send(&mut self, message: Value) {
        self.socket.send(Message::text(message.to_string())).unwrap();
    }

    /// For a socket that the server may have closed.
    pub fn try_to_send(&mut self, message: Value) {
        let _ = self.socket.send(Message::text(message.to_string()));
    }

    /// A closed socket is told as a message of the type `closed`.
    fn next(&mut self) -> Value {
        let message: Value = match self.socket.read().unwrap() {
            Message::Text(text) => serde_json::from_str(&text).unwrap(),
            Message::Close(frame) => json!({ "type": "closed", "code": frame.map(|frame| u16::from(frame.code)) }),
            _ => return Value::Null,
        };
        if message["type"] == "output" || message["type"] == "screen" {
            if self.terminal.as_ref().is_none_or(|own| *own == message["terminal"]) {
                self.printed += &String::from_utf8_lossy(&STANDARD.decode(message["data"].as_str().unwrap()).unwrap());
            }
        } else {
            self.heard.push(message.clone());
        }
        if message["type"] == "terminals" {
            self.terminal.take_if(|terminal| !message["ids"].as_array().unwrap().contains(terminal));
        }
        message
    }

    /// The next message that fits.
    #[track_caller]
    pub fn until(&mut self, what: &str, fits: impl Fn(&Self, &Value) -> bool) -> Value {
        let started = Instant::now();
        loop {
            let message = self.next();
            if fits(self, &message) {
                return message;
            }
            let is_hopeless =
                message["type"] == "closed" || message["state"] == "failed" || started.elapsed() > DEADLINE;
            assert!(!is_hopeless, "it never came about that {what}: {message}\n{}", self.printed);
        }
    }

    /// The latest message that `is_on_topic`, once it `fits`.
    #[track_caller]
    pub fn latest(&mut self, what: &str, is_on_topic: impl Fn(&Value) -> bool, fits: impl Fn(&Value) -> bool) -> Value {
        let known = self.heard.iter().rfind(|message| is_on_topic(message)).filter(|message| fits(message)).cloned();
        known.unwrap_or_else(|| self.until(what, |_, message| is_on_topic(message) && fits(message)))
    }

    #[track_caller]
    pub fn state(&mut self, state: &str) -> Value {
        self.latest(&format!("the seat is {state}"), |message| message["type"] == "seat", |seat| seat["state"] == state)
    }

    #[track_caller]
    pub fn verdict(&mut self, step: &str, status: &str) -> Value {
        let is_on_topic = |message: &Value| message["verdict"]["id"] == step;
        self.latest(&format!("{step} has {status}"), is_on_topic, |message| message["verdict"]["status"] == status)["verdict"].take()
    }

    #[track_caller]
    pub fn notice(&mut self, words: &str) {
        let fits = |message: &Value| message["type"] == "notice" && message["text"].as_str().unwrap().contains(words);
        self.latest(&format!("the learner is told of {words}"), fits, |_| true);
    }

    #[track_caller]
    pub fn wake(&mut self) {
        self.terminal = None;
        self.send(json!({ "type": "wake" }));
        self.state("awake");
    }

    /// Gives the whole reply.
    #[track_caller]
    pub fn request(&mut self, mut request: Value) -> Value {
        self.last_id += 1;
        request["id"] = self.last_id.into();
        self.send(request);
        self.until("it replies", |socket, message| message["type"] == "reply" && message["id"] == socket.last_id)
    }

    #[track_caller]
    pub fn refusal(&mut self, request: Value) -> String {
        let reply = self.request(request);
        reply["error"]["message"].as_str().unwrap_or_else(|| panic!("it was not refused: {reply}")).to_owned()
    }

    #[track_caller]
    pub fn save(&mut self, path: &str, text: &str) {
        let version = self.request(json!({ "type": "read", "path": path }))["value"]["version"].clone();
        let reply = self.request(json!({ "type": "write", "path": path, "text": text, "version": version }));
        assert_eq!(reply["value"]["saved"], true, "{reply}");
    }

    /// Opens a terminal first if it has none.
    #[track_caller]
    pub fn type_line(&mut self, line: &str) {
        if self.terminal.is_none() {
            let reply = self.request(json!({ "type": "open-terminal", "columns": 200, "rows": 50 }));
            assert!(reply["value"].is_number(), "{reply}");
            self.terminal = Some(reply["value"].clone());
        }
        self.printed.clear();
        self.send(json!({ "type": "input", "terminal": self.terminal, "text": format!("{line}\r") }));
    }

    pub fn close_terminal(&mut self) {
        self.send(json!({ "type": "close-terminal", "terminal": self.terminal }));
        self.until("the terminal is gone", |socket, _| socket.terminal.is_none());
    }

    /// Runs a script in the terminal, and gives its exit code and all that it printed.
    #[track_caller]
    pub fn run(&mut self, script: &str) -> (i32, String) {
        let script = STANDARD.encode(script);
        self.type_line(&format!(
            r#"echo "<"begin; bash -c "$(base64 -d <<<{script})" 2>&1 | cat; echo "<"end:$PIPESTATUS">"done"#
        ));
        self.until("the command ends", |socket, _| socket.printed.contains(">done"));
        let (printed, code) = self.printed.rsplit_once("<begin").unwrap().1.rsplit_once("<end:").unwrap();
        (code.split('>').next().unwrap().parse().unwrap(), printed.replace('\r', "").trim().to_owned())
    }

    /// Like `run`, for a script that must succeed.
    #[track_caller]
    pub fn sh(&mut self, script: &str) -> String {
        let (code, printed) = self.run(&format!("set -euo pipefail\n{script}"));
        assert_eq!(code, 0, "{script}\n{printed}");
        printed
    }

    /// Like `run`, for a script that must fail and say `words`.
    #[track_caller]
    pub fn fails(&mut self, script: &str, words: &str) {
        let (code, printed) = self.run(script);
        assert!(code != 0 && printed.contains(words), "{script}\nexited with {code}, and no {words:?} in\n{printed}");
    }
}
