//! An MCP client that speaks the protocol itself, over the server's standard input and output.

use std::{
    io::Write,
    process::{Child, Command, Stdio},
    sync::mpsc::Receiver,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::{Value, json};

use super::{PROGRAM, TEST_TIMEOUT, World, lines_of, picture::Picture};

pub struct Agent {
    pub server: Child,
    lines: Receiver<String>,
    last_id: u64,
    /// All that the server has sent.
    pub heard: String,
    /// With a stand-in person: what they have allowed, and the test has not accounted for yet.
    allowed: Option<Vec<String>>,
}

impl Agent {
    /// A server that has not been spoken to yet.
    pub fn unintroduced(world: &World, flags: &[&str]) -> Self {
        Self::of_server(world.command(PROGRAM), flags)
    }

    pub fn of_server(mut command: Command, flags: &[&str]) -> Self {
        let mut server = command
            .args(["mcp", "--output", "json"])
            .args(flags)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        Self { lines: lines_of(server.stdout.take().unwrap()), server, last_id: 0, heard: String::new(), allowed: None }
    }

    pub fn with_capabilities(world: &World, flags: &[&str], version: &str, capabilities: Value) -> Self {
        Self::unintroduced(world, flags).introduced(version, capabilities)
    }

    pub fn introduced(mut self, version: &str, capabilities: Value) -> Self {
        let hello = json!({"protocolVersion": version, "capabilities": capabilities, "clientInfo": {"name": "test", "version": "1"}});
        assert_eq!(self.request("initialize", hello)["protocolVersion"], version);
        self.send(json!({"method": "notifications/initialized"}));
        self
    }

    pub fn connect(world: &World, flags: &[&str]) -> Self {
        Self::with_capabilities(world, flags, "2025-06-18", json!({}))
    }

    /// With a headless session started.
    pub fn start(world: &World, flags: &[&str]) -> Self {
        let mut agent = Self::connect(world, flags);
        agent.ok("session_start", json!({"headless": true}));
        agent
    }

    /// The same, with a stand-in person who allows each action once. The test fails if they are asked a question that
    /// [`Self::has_asked`] does not account for.
    pub fn start_with_person(world: &World, flags: &[&str]) -> Self {
        let mut agent = Self::with_capabilities(world, flags, "2025-06-18", json!({"elicitation": {}}));
        agent.allowed = Some(Vec::new());
        assert_eq!(agent.ok("session_start", json!({"headless": true}))["ceiling"], "L3");
        agent
    }

    /// There has been one question since this was last called, and it has `part` in it.
    #[track_caller]
    pub fn has_asked(&mut self, part: &str) {
        let allowed = std::mem::take(self.allowed.as_mut().unwrap());
        assert!(allowed.len() == 1 && allowed[0].contains(part), "{part} in {allowed:?}");
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = "2.0".into();
        self.server.stdin.as_ref().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn receive(&mut self) -> Value {
        let line = self.lines.recv_timeout(TEST_TIMEOUT).expect("the server went silent");
        // Without the pictures, of which a long test has many.
        self.heard += line.split(r#""type":"image""#).next().unwrap();
        let message: Value = serde_json::from_str(&line).expect("only JSON-RPC is printed");
        let Some(allowed) = self.allowed.as_mut().filter(|_| message["method"] == "elicitation/create") else {
            return message;
        };
        allowed.push(message["params"]["message"].as_str().unwrap().into());
        self.send(json!({"id": message["id"], "result": {"action": "accept", "content": {"answer": "allow_once"}}}));
        self.receive()
    }

    pub fn post(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({"id": self.last_id, "method": method, "params": params}));
        self.last_id
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        self.post(method, params);
        self.result()
    }

    pub fn result(&mut self) -> Value {
        let response = self.receive();
        assert!(response["result"].is_object(), "{response}");
        response["result"].clone()
    }

    /// Starts a call, which [`Self::envelope`] finishes. Tools go without their `agent_`.
    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        let is_opt_in = ["browser_", "cred_", "files_", "desktop_", "wm_", "host_", "system_"]
            .iter()
            .any(|set| tool.starts_with(set));
        let name = if is_opt_in { tool.into() } else { format!("agent_{tool}") };
        self.post("tools/call", json!({"name": name, "arguments": arguments}))
    }

    pub fn envelope(&mut self) -> Value {
        envelope_in(&self.result())
    }

    pub fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.begin(tool, arguments);
        self.envelope()
    }

    #[track_caller]
    pub fn ok(&mut self, tool: &str, arguments: Value) -> Value {
        let envelope = self.call(tool, arguments.clone());
        if envelope["ok"] != true {
            eprintln!("The apps, and their last output: {}", self.call("list_apps", json!({})));
        }
        assert_eq!(
            envelope["ok"],
            true,
            "{tool} {:.300}: {:.1500}",
            arguments.to_string(),
            envelope["error"].to_string()
        );
        envelope["data"].clone()
    }

    #[track_caller]
    pub fn fails(&mut self, tool: &str, arguments: Value, code: &str) -> Value {
        let envelope = self.call(tool, arguments.clone());
        assert_eq!(
            envelope["error"]["code"],
            code,
            "{tool} {:.300}: {:.1500}",
            arguments.to_string(),
            envelope.to_string()
        );
        envelope["error"].clone()
    }

    /// For a call that would wait out its whole timeout before it fails.
    #[track_caller]
    pub fn gives_up(&mut self, tool: &str, mut arguments: Value, code: &str) -> Value {
        arguments["timeout_ms"] = 500.into();
        self.fails(tool, arguments, code)
    }

    #[track_caller]
    pub fn is_refused(&mut self, tool: &str, arguments: Value, reason: &str) {
        let error = self.fails(tool, arguments, "POLICY_DENIED");
        assert_eq!(error["details"]["reason"], reason, "{tool}: {error}");
        assert_eq!(error["disposition"]["retry"], "unsafe");
    }

    #[track_caller]
    pub fn click(&mut self, target: &str) -> Value {
        self.ok("click", json!({"target": target}))
    }

    #[track_caller]
    pub fn set(&mut self, target: &str, value: &str) {
        assert_eq!(self.ok("set_value", json!({"target": target, "value": value}))["delivery"], "delivered_verified");
    }

    /// For a value that the app shows in another spelling, or hides.
    #[track_caller]
    pub fn set_unverified(&mut self, target: &str, value: &str) {
        assert_eq!(self.ok("set_value", json!({"target": target, "value": value}))["delivery"], "delivered_unverified");
    }

    #[track_caller]
    pub fn key(&mut self, keys: &str) -> Value {
        self.ok("key", json!({"keys": keys}))
    }

    #[track_caller]
    pub fn type_text(&mut self, text: &str) -> Value {
        self.ok("type", json!({"text": text}))
    }

    /// Returns its window.
    #[track_caller]
    pub fn open(&mut self, command: &[&str]) -> Value {
        self.ok("open_app", json!({"command": command}))["window"].clone()
    }

    #[track_caller]
    pub fn element(&mut self, target: &str) -> Value {
        self.ok("wait", json!({"target": target}))["element"].clone()
    }

    pub fn windows(&mut self) -> Vec<Value> {
        self.ok("list_windows", json!({}))["windows"].as_array().unwrap().clone()
    }

    pub fn status(&mut self) -> Value {
        self.ok("session_status", json!({}))
    }

    pub fn screenshot(&mut self, arguments: Value) -> (Picture, Value) {
        self.begin("screenshot", arguments);
        let result = self.result();
        let data = result["content"][1]["data"].as_str().unwrap_or_else(|| panic!("{result}"));
        (Picture::decode(&STANDARD.decode(data).unwrap()), envelope_in(&result)["data"].clone())
    }
}

pub fn envelope_in(result: &Value) -> Value {
    let envelope: Value =
        serde_json::from_str(result["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{result}"))).unwrap();
    assert_eq!(result["isError"].as_bool().unwrap_or(false), envelope["ok"] == false);
    envelope
}

/// The names in a tree.
pub fn names(element: &Value) -> Vec<String> {
    let below = element["children"].as_array().into_iter().flatten().flat_map(names);
    element["name"].as_str().map(String::from).into_iter().chain(below).collect()
}

/// The middle of a `bounds`, as arguments.
pub fn centre(bounds: &Value) -> Value {
    let [x, y, width, height] = corners(bounds);
    json!({"x": x + width / 2, "y": y + height / 2})
}

pub fn corners(bounds: &Value) -> [i64; 4] {
    ["x", "y", "width", "height"].map(|key| bounds[key].as_i64().unwrap_or_else(|| panic!("{bounds}")))
}

impl Drop for Agent {
    fn drop(&mut self) {
        drop(self.server.stdin.take());
        let _ = self.server.wait();
        let needless = self.allowed.take().unwrap_or_default();
        assert!(needless.is_empty() || std::thread::panicking(), "the person was asked: {needless:?}");
    }
}
