//! A webhook on a loopback port.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use serde_json::Value;

pub(super) struct Webhook {
    pub(super) url: String,
    /// Each request's head in lower case, and its body.
    received: Arc<Mutex<Vec<(String, Value)>>>,
}

impl Webhook {
    /// Gives the responses in turn, as `STATUS\r\nHEADERS\r\n\r\nBODY`, and then never answers.
    pub(super) fn start(responses: &'static [&str]) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let webhook = Self {
            url: format!("http://{}/hush-hush", listener.local_addr().unwrap()),
            received: Arc::default(),
        };
        let received = webhook.received.clone();
        std::thread::spawn(move || {
            for (at, connection) in listener.incoming().flatten().enumerate() {
                let (mut reader, mut head) = (BufReader::new(&connection), String::new());
                while reader.read_line(&mut head).unwrap() > 2 {}
                let body =
                    serde_json::Deserializer::from_reader(&mut reader).into_iter().next().unwrap().unwrap();
                received.lock().unwrap().push((head.to_lowercase(), body));
                match responses.get(at) {
                    Some(response) => write!(&connection, "HTTP/1.1 {response}").unwrap(),
                    None => drop(reader.read(&mut [0])),
                }
            }
        });
        webhook
    }

    pub(super) fn working() -> Self {
        Self::start(&["200 OK\r\n\r\nok"])
    }

    pub(super) fn received(&self) -> Vec<(String, Value)> {
        self.received.lock().unwrap().clone()
    }
}
