//! A small GitHub for the real `gh`, on a unix socket. git reaches bare repositories through a stand-in for ssh.
//!
//! `let hub = Hub::start(&mut sandbox)` makes `git@github.com:acme/calc.git` the project's `origin`.
//! A test sets and reads `hub.state()`, and adds REST routes with `hub.route`.

mod graphql;
mod objects;
mod rest;
mod state;

use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use serde_json::{Value, json};
pub(crate) use state::State;

use super::{Call, Sandbox, tools};

/// One request of `gh`.
#[derive(Debug, Clone)]
pub(crate) struct ApiCall {
    pub(crate) method: String,
    pub(crate) host: String,
    /// Without the query, and without an enterprise host's `/api/v3`.
    pub(crate) path: String,
    pub(crate) query: String,
    pub(crate) body: Value,
}

/// A status and a body.
pub(crate) type Answer = (u16, Vec<u8>);

pub(crate) fn json_answer(status: u16, body: &Value) -> Answer {
    (status, body.to_string().into_bytes())
}

type Route = Box<dyn Fn(&mut State, &ApiCall) -> Option<Answer> + Send>;

#[derive(Clone)]
pub(crate) struct Hub {
    state: Arc<Mutex<State>>,
    routes: Arc<Mutex<Vec<Route>>>,
}

impl Hub {
    /// Pushes the project's `main` to `acme/calc`, and follows it.
    pub(crate) fn start(sandbox: &mut Sandbox) -> Self {
        let dir = sandbox.root.join("github");
        let socket = dir.join("socket");
        sandbox.write(
            dir.join("config.yml"),
            format!("version: \"1\"\nhttp_unix_socket: {}\n", socket.display()),
        );
        // gh keeps some answers for a day, and the tests share their cache folder.
        let gh = tools().join("gh-2.102.0/bin/gh");
        sandbox.program("gh", &format!("XDG_CACHE_HOME='{}' exec '{}' \"$@\"", dir.display(), gh.display()));
        // gh asks `ssh -G` what a host's name stands for. `github-work` is an alias.
        let ssh = sandbox.program(
            "ssh",
            &format!(
                r#"for last; do :; done
[ "$1" != -G ] || {{ [ "$last" != github-work ] || last=github.com; echo "hostname $last"; exit; }}
cd '{}' && eval "$last""#,
                dir.display()
            ),
        );
        sandbox.set("GH_CONFIG_DIR", &dir).set("GH_TOKEN", "made-up").set("GH_ENTERPRISE_TOKEN", "made-up");
        sandbox.set("GH_NO_UPDATE_NOTIFIER", "1").set("GH_TELEMETRY", "false");
        sandbox.set("GIT_SSH_COMMAND", ssh).set("GIT_SSH_VARIANT", "simple");

        let hub = Self { state: Arc::new(Mutex::new(State::new(dir))), routes: Arc::default() };
        hub.add_remote(sandbox, "origin", "acme/calc");
        sandbox.git(&["push", "--quiet", "--set-upstream", "origin", "main"]);
        let (listener, server) = (UnixListener::bind(socket).unwrap(), hub.clone());
        std::thread::spawn(move || {
            for connection in listener.incoming().flatten() {
                let server = server.clone();
                std::thread::spawn(move || server.serve(&connection));
            }
        });
        hub
    }

    /// Makes the empty repository `OWNER/NAME`, as a remote of the project.
    pub(crate) fn add_remote(&self, sandbox: &Sandbox, remote: &str, repository: &str) {
        let bare = self.bare(repository);
        sandbox
            .command("git")
            .args(["init", "--quiet", "--bare", "--initial-branch=main"])
            .arg(bare)
            .run()
            .success();
        sandbox.git(&["remote", "add", remote, &format!("git@github.com:{repository}.git")]);
    }

    pub(crate) fn bare(&self, repository: &str) -> PathBuf {
        self.state().bare(repository)
    }

    /// No request is answered while it is held.
    pub(crate) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// `route` sees each request first, GraphQL too. With `None` it leaves the answer to the mock.
    pub(crate) fn route(&self, route: impl Fn(&mut State, &ApiCall) -> Option<Answer> + Send + 'static) {
        self.routes.lock().unwrap().push(Box::new(route));
    }

    fn serve(&self, mut connection: &UnixStream) -> io::Result<()> {
        let (status, body) = self.answer(&read_call(connection)?);
        let kind =
            if serde_json::from_slice::<Value>(&body).is_ok() { "application/json" } else { "text/plain" };
        let headers = format!("content-type: {kind}\r\ncontent-length: {}\r\nconnection: close", body.len());
        connection
            .write_all(&[format!("HTTP/1.1 {status} Mock\r\n{headers}\r\n\r\n").into_bytes(), body].concat())
    }

    fn answer(&self, call: &ApiCall) -> Answer {
        let mut state = self.state();
        state.calls.push(call.clone());
        if call.host.trim_start_matches("api.") != state.host {
            return json_answer(502, &json!({ "message": format!("no such host {}", call.host) }));
        }
        if let Some(answer) = self.routes.lock().unwrap().iter().find_map(|route| route(&mut state, call)) {
            return answer;
        }
        if call.path.ends_with("/graphql") {
            return json_answer(200, &graphql::answer(&mut state, &call.body));
        }
        rest::answer(&mut state, call).unwrap_or_else(|| json_answer(404, &json!({ "message": "Not Found" })))
    }
}

fn read_call(connection: &UnixStream) -> io::Result<ApiCall> {
    let mut reader = BufReader::new(connection);
    let mut head = Vec::new();
    while reader.read_until(b'\n', &mut head)? > 2 {}
    let mut headers = [httparse::EMPTY_HEADER; 64];
    let mut request = httparse::Request::new(&mut headers);
    request.parse(&head).map_err(io::Error::other)?;
    let header = |name: &str| {
        let found = request.headers.iter().find(|header| header.name.eq_ignore_ascii_case(name));
        found.map(|header| String::from_utf8_lossy(header.value).into_owned()).unwrap_or_default()
    };
    let mut body = Vec::new();
    if header("transfer-encoding") == "chunked" {
        loop {
            let mut line = String::new();
            reader.read_line(&mut line)?;
            let size = u64::from_str_radix(line.trim(), 16).map_err(io::Error::other)?;
            reader.by_ref().take(size).read_to_end(&mut body)?;
            reader.read_line(&mut line)?;
            if size == 0 {
                break;
            }
        }
    } else {
        reader.take(header("content-length").parse().unwrap_or(0)).read_to_end(&mut body)?;
    }
    let target = request.path.unwrap_or_default();
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Ok(ApiCall {
        method: request.method.unwrap_or_default().to_owned(),
        host: header("host"),
        path: path.trim_start_matches("/api/v3").to_owned(),
        query: percent_encoding::percent_decode_str(query).decode_utf8_lossy().into_owned(),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}
