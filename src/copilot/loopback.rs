//! A scripted model on a loopback port, for running the real Copilot CLI with no login and no credits.
//!
//! The tests and benchmarks include this file too, so it imports nothing from the crate.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex, PoisonError};

use serde_json::{Value, json};

/// One chat completion request, as Copilot sent it.
#[derive(Debug, Clone)]
pub(crate) struct Request(pub(crate) Value);

impl Request {
    /// Each message's role and text.
    pub(crate) fn messages(&self) -> Vec<(&str, String)> {
        let text = |content: &Value| match content {
            Value::Array(parts) => parts.iter().filter_map(|part| part["text"].as_str()).collect(),
            other => other.as_str().unwrap_or_default().to_owned(),
        };
        let messages = self.0["messages"].as_array().into_iter().flatten();
        messages
            .map(|message| (message["role"].as_str().unwrap_or_default(), text(&message["content"])))
            .collect()
    }

    /// The last prompt, and the tool results since it.
    pub(crate) fn turn(&self) -> (String, Vec<String>) {
        let mut turn = (String::new(), Vec::new());
        for (role, text) in self.messages() {
            match role {
                "user" if !text.contains("<session_limits_status>") => turn = (text, Vec::new()),
                "tool" => turn.1.push(text),
                _ => {}
            }
        }
        turn
    }
}

#[derive(Debug, Clone)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    /// The assistant's message, or the error.
    pub(crate) message: Value,
    pub(crate) credits: u64,
}

impl Reply {
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self { status: 200, message: json!({ "role": "assistant", "content": text.into() }), credits: 0 }
    }

    pub(crate) fn tool(name: &str, arguments: &Value) -> Self {
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        let call =
            json!({ "index": 0, "id": uuid::Uuid::new_v4(), "type": "function", "function": function });
        Self {
            message: json!({ "role": "assistant", "content": null, "tool_calls": [call] }),
            ..Self::text("")
        }
    }

    /// The content type and the body.
    fn encode(&self, request: &Request) -> (&'static str, String) {
        if self.status != 200 {
            return ("application/json", json!({ "error": self.message }).to_string());
        }
        let finish = if self.message["tool_calls"].is_null() { "stop" } else { "tool_calls" };
        let streams = request.0["stream"] == true;
        let field = if streams { "delta" } else { "message" };
        let completion = json!({
            "id": uuid::Uuid::new_v4(), "object": "chat.completion.chunk", "created": 0, "model": request.0["model"],
            "choices": [{ "index": 0, field: self.message, "finish_reason": finish }],
            "usage": { "prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110 },
            "copilot_usage": { "total_nano_aiu": self.credits * 1_000_000_000, "token_details": [] },
        });
        if streams {
            ("text/event-stream", format!("data: {completion}\n\ndata: [DONE]\n\n"))
        } else {
            ("application/json", completion.to_string())
        }
    }
}

/// Serves until the process ends.
#[derive(Debug, Clone)]
pub(crate) struct Model {
    port: u16,
    requests: Arc<Mutex<Vec<Request>>>,
}

impl Model {
    /// Each request gets a thread, so `script` may block to hold a reply back.
    pub(crate) fn start(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> io::Result<Self> {
        let listener = TcpListener::bind("127.0.0.1:0")?;
        let model = Self { port: listener.local_addr()?.port(), requests: Arc::default() };
        let (server, script) = (model.clone(), Arc::new(script));
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let (server, script) = (server.clone(), script.clone());
                std::thread::spawn(move || server.serve(&connection, &*script));
            }
        });
        Ok(model)
    }

    /// The variables that point Copilot at this model and keep it off the network.
    pub(crate) fn vars(&self) -> [(&'static str, String); 4] {
        [
            ("COPILOT_OFFLINE", "true".to_owned()),
            ("COPILOT_AUTO_UPDATE", "false".to_owned()),
            ("COPILOT_PROVIDER_BASE_URL", format!("http://127.0.0.1:{}/v1", self.port)),
            ("COPILOT_MODEL", "gpt-4.1".to_owned()),
        ]
    }

    pub(crate) fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    fn serve(&self, mut connection: &TcpStream, script: &dyn Fn(&Request) -> Reply) -> io::Result<()> {
        let (status, (kind, body)) = match serde_json::from_slice(&read_body(connection)?).map(Request) {
            Ok(request) => {
                self.requests.lock().unwrap_or_else(PoisonError::into_inner).push(request.clone());
                let reply = script(&request);
                (reply.status, reply.encode(&request))
            }
            Err(_) => (200, ("application/json", json!({ "object": "list", "data": [] }).to_string())),
        };
        let headers = format!(
            "content-type: {kind}\r\ncontent-length: {}\r\nretry-after: 0\r\nconnection: close",
            body.len()
        );
        connection.write_all(format!("HTTP/1.1 {status} Scripted\r\n{headers}\r\n\r\n{body}").as_bytes())
    }
}

/// The body of one HTTP request.
pub(crate) fn read_body(connection: &TcpStream) -> io::Result<Vec<u8>> {
    let mut reader = BufReader::new(connection);
    let mut head = Vec::new();
    while reader.read_until(b'\n', &mut head)? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 64];
    httparse::Request::new(&mut headers).parse(&head).map_err(io::Error::other)?;
    let length = headers.iter().find(|header| header.name.eq_ignore_ascii_case("content-length"));
    let length = length.and_then(|header| std::str::from_utf8(header.value).ok()?.parse().ok());
    let mut body = Vec::new();
    reader.take(length.unwrap_or(0)).read_to_end(&mut body)?;
    Ok(body)
}
