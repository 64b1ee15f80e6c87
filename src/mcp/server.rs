//! Reads a message a line from stdin, and answers it.

use std::io::{self, BufRead, Read};

use serde_json::{Map, Value, json};

use super::Target;
use super::calls::Calls;
use super::protocol::{Fault, Request};
use crate::ops::Reply;
use crate::sys::{Env, IoContext, Result, fs};

struct Server {
    target: Target,
    env: Env,
    calls: Calls,
    send: fn(&Value),
}

/// Serves until stdin closes.
pub(crate) fn serve(env: Env, target: Target, send: fn(&Value)) -> Result<()> {
    let mut server = Server { target, env, calls: Calls::default(), send };
    let ended = server.listen();
    server.calls.finish();
    ended
}

impl Server {
    fn listen(&mut self) -> Result<()> {
        while let Some(line) = read_line()? {
            match Request::parse(&line) {
                Ok(Some(request)) => self.handle(request),
                Ok(None) => {}
                Err(refusal) => (self.send)(&refusal),
            }
        }
        Ok(())
    }

    fn handle(&mut self, request: Request) {
        let send = self.send;
        match request.method.as_str() {
            "notifications/cancelled" => self.calls.cancel(&request.params["requestId"]),
            _ if request.id.is_null() => {}
            "initialize" | "server/discover" => send(&request.introduce(&self.target.server_name())),
            "ping" => send(&request.answer(json!({}))),
            "tools/list" => send(&request.answer(json!({ "tools": self.target.tools(&self.env) }))),
            "tools/call" => self.call(request),
            unknown => send(&request.refuse(Fault::UnknownMethod, unknown)),
        }
    }

    fn call(&mut self, request: Request) {
        let send = self.send;
        let (tool, input) = match (&request.params["name"], &request.params["arguments"]) {
            (Value::String(tool), Value::Object(input)) => (tool.clone(), input.clone()),
            (Value::String(tool), Value::Null) => (tool.clone(), Map::new()),
            _ => {
                return send(
                    &request.refuse(Fault::BadParams, "`name` must be a string, and `arguments` an object"),
                );
            }
        };
        let (target, env) = (self.target, self.env.clone());
        self.calls.start(request.id.clone(), move |cancel| {
            let result = |body: Value, is_error: bool| {
                let text = body.as_str().map_or_else(|| body.to_string(), str::to_owned);
                request.answer(json!({ "content": [{ "type": "text", "text": text }], "isError": is_error }))
            };
            let reply = match target.call(env, &tool, input, cancel.clone()) {
                Ok(body) => result(body, false),
                Err(error) => result(Reply::failure(&error), true),
            };
            if cancel.check().is_ok() {
                send(&reply);
            }
        });
    }
}

fn read_line() -> Result<Option<Vec<u8>>> {
    let mut line = Vec::new();
    let mut input = io::stdin().lock().take(fs::MAX_FILE_BYTES + 1);
    input.read_until(b'\n', &mut line).or_cannot("read", "an MCP message")?;
    if input.limit() == 0 {
        return Err(fs::too_large("an MCP message"));
    }
    Ok((!line.is_empty()).then_some(line))
}
