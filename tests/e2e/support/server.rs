//! `aquarium serve`, and a client that speaks HTTP itself.

use std::{
    io::{Read, Write},
    net::TcpStream,
};

use serde_json::{Value, json};

use super::{Helper, PROGRAM, TEST_TIMEOUT, World};

pub struct Server {
    pub process: Helper,
    pub port: u16,
    pub token: String,
    pub viewer_token: String,
}

impl Server {
    pub fn start(world: &World, flags: &[&str]) -> Self {
        let mut command = world.command("sh");
        command.args([
            "-c",
            r#"exec "$@" 2>&1"#,
            "sh",
            PROGRAM,
            "--output",
            "json",
            "serve",
            "--listen",
            "127.0.0.1:0",
        ]);
        let process = Helper::start(command.args(flags));
        let port = process.line_with("MCP:").split([':', '/']).find_map(|part| part.parse().ok()).unwrap();
        let given = world.variables.iter().find(|(name, _)| name == "AQUARIUM_TOKEN").map(|(_, token)| token.clone());
        let stored = |name| world.read(&format!("home/.local/state/aquarium/{name}")).trim().to_owned();
        Self { process, port, token: given.unwrap_or_else(|| stored("token")), viewer_token: stored("viewer-token") }
    }

    pub fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        stream.set_read_timeout(Some(TEST_TIMEOUT)).unwrap();
        stream
    }

    /// Sends a request, and reads the head of its answer. A header that is given replaces the usual one.
    pub fn open(&self, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String, TcpStream) {
        let (host, length) = (format!("127.0.0.1:{}", self.port), body.len().to_string());
        let usual = [
            ("Host", &*host),
            ("Connection", "close"),
            ("Content-Length", &length),
            ("Content-Type", "application/json"),
            ("Accept", "application/json, text/event-stream"),
        ];
        let all = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name)).chain(headers);
        let head: String = all.map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let (mut stream, mut answer) = (self.connect(), Vec::new());
        stream.write_all(format!("{line} HTTP/1.1\r\n{head}\r\n{body}").as_bytes()).unwrap();
        while !answer.ends_with(b"\r\n\r\n") {
            answer.push(0);
            stream.read_exact(answer.last_chunk_mut::<1>().unwrap()).unwrap();
        }
        let answer = String::from_utf8(answer).unwrap();
        (answer[9..12].parse().unwrap(), answer, stream)
    }

    pub fn request(&self, line: &str, headers: &[(&str, &str)], body: &str) -> (u16, String) {
        let (status, _, mut stream) = self.open(line, headers, body);
        let mut rest = Vec::new();
        let _ = stream.read_to_end(&mut rest);
        (status, String::from_utf8_lossy(&rest).into())
    }

    /// A call in the revision that has no handshake.
    pub fn try_call(&self, tool: &str, arguments: Value, headers: &[(&str, &str)]) -> (u16, String) {
        let meta = json!({"io.modelcontextprotocol/protocolVersion": "2026-07-28", "io.modelcontextprotocol/clientCapabilities": {}});
        let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": tool, "arguments": arguments, "_meta": meta}});
        let own = [("MCP-Protocol-Version", "2026-07-28"), ("Mcp-Method", "tools/call"), ("Mcp-Name", tool)];
        self.request("POST /mcp", &[&own, headers].concat(), &call.to_string())
    }

    pub fn call(&self, tool: &str, arguments: Value) -> Value {
        let (_, body) = self.try_call(tool, arguments, &[("Authorization", &format!("Bearer {}", self.token))]);
        let message = body
            .lines()
            .find_map(|line| line.trim_start_matches("data: ").parse::<Value>().ok().filter(Value::is_object));
        super::agent::envelope_in(&message.unwrap_or_else(|| panic!("{body}"))["result"])
    }

    pub fn websocket(&self, path: &str, headers: &[(&str, &str)]) -> (u16, TcpStream) {
        let own = [
            ("Connection", "Upgrade"),
            ("Upgrade", "websocket"),
            ("Sec-WebSocket-Version", "13"),
            ("Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA=="),
        ];
        let (status, _, stream) = self.open(&format!("GET {path}"), &[&own, headers].concat(), "");
        (status, stream)
    }
}

/// Reads until the other side hangs up, and says whether it did.
pub fn is_dropped(mut stream: TcpStream) -> bool {
    std::io::copy(&mut stream, &mut std::io::sink())
        .err()
        .is_none_or(|it| it.kind() == std::io::ErrorKind::ConnectionReset)
}
