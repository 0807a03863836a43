//! Headless Chromium, driven through chromedriver on loopback.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use crate::desk::captures;

pub struct Browser {
    driver: Child,
    port: u16,
    /// The path that commands are sent below.
    session: String,
}

impl Browser {
    pub fn open(page: &Path) -> Self {
        let driver = Command::new("chromedriver").arg("--port=0").stdout(Stdio::piped()).spawn();
        let driver = driver.expect("chromedriver is on the PATH; Debian has it in chromium-driver");
        let mut browser = Self { driver, port: 0, session: "/session".to_owned() };
        let mut lines = BufReader::new(browser.driver.stdout.as_mut().unwrap()).lines();
        let port = lines.find_map(|line| captures(r"successfully on port (\d+)", &line.unwrap()).pop());
        browser.port = port.expect("chromedriver starts").parse().unwrap();

        let mut args = vec!["--headless", "--disable-gpu", "--disable-dev-shm-usage", "--disable-component-update"];
        // Chromium's sandbox refuses to run as root.
        args.extend(nix::unistd::geteuid().is_root().then_some("--no-sandbox"));
        let session =
            browser.post("", json!({ "capabilities": { "alwaysMatch": { "goog:chromeOptions": { "args": args } } } }));
        browser.session = format!("/session/{}", session["sessionId"].as_str().unwrap());
        browser.post("/timeouts", json!({ "implicit": 30_000 }));
        browser.post("/url", json!({ "url": format!("file://{}", page.display()) }));
        browser
    }

    pub fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.element(selector)), json!({}));
    }

    /// Types over what the field holds.
    pub fn type_in(&self, selector: &str, text: &str) {
        let select_all_and_erase = "\u{e009}a\u{e000}\u{e003}";
        self.post(
            &format!("{}/value", self.element(selector)),
            json!({ "text": format!("{select_all_and_erase}{text}") }),
        );
    }

    /// The text of each element that matches, once there is one.
    pub fn texts(&self, selector: &str) -> Vec<String> {
        self.element(selector);
        let script = format!("[...document.querySelectorAll({})].map(each => each.textContent)", json!(selector));
        serde_json::from_value(self.evaluate(&script)).unwrap()
    }

    pub fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    fn element(&self, selector: &str) -> String {
        let found = self.post("/element", json!({ "using": "css selector", "value": selector }));
        format!("/element/{}", found.as_object().unwrap().values().next().unwrap().as_str().unwrap())
    }

    fn post(&self, path: &str, body: Value) -> Value {
        let answer = self.send("POST", path, &body.to_string()).unwrap()["value"].take();
        assert!(answer.get("error").is_none(), "{path} {body}: {}", answer["message"]);
        answer
    }

    fn send(&self, method: &str, path: &str, body: &str) -> io::Result<Value> {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port))?;
        stream.set_read_timeout(Some(Duration::from_secs(120)))?;
        let head =
            format!("{method} {}{path} HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: {}", self.session, body.len());
        stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes())?;
        let mut reader = BufReader::new(stream);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length = captures(r"(?i)content-length: *(\d+)", &head.join("\n")).pop().and_then(|text| text.parse().ok());
        Ok(serde_json::from_reader(reader.take(length.unwrap_or(0)))?)
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        let _ = self.send("DELETE", "", "");
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
