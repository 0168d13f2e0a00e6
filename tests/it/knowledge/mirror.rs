//! A loopback server that stands in for every feed's host, and can misbehave.

use std::collections::{HashMap, VecDeque};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;

#[derive(Clone)]
pub enum Answer {
    Body(Vec<u8>),
    Status(u16),
    Redirect(String),
    /// Half of the body, and then the connection closes.
    Truncated(Vec<u8>),
    /// A start, and then nothing until the client leaves.
    Stalled,
}

#[derive(Default)]
struct State {
    /// By how a path ends. They are given in order, and the last one for ever.
    answers: HashMap<String, VecDeque<Answer>>,
    requests: Vec<String>,
}

pub struct Mirror {
    pub base: String,
    state: Arc<Mutex<State>>,
}

impl Mirror {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mirror = Self {
            base: format!("http://{}", listener.local_addr().unwrap()),
            state: Arc::default(),
        };
        let state = Arc::clone(&mirror.state);
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let state = Arc::clone(&state);
                thread::spawn(move || respond(&stream, &state));
            }
        });
        mirror
    }

    pub fn answer(&self, path_end: &str, answers: impl IntoIterator<Item = Answer>) {
        self.state
            .lock()
            .unwrap()
            .answers
            .insert(path_end.to_owned(), answers.into_iter().collect());
    }

    pub fn serve(&self, path_end: &str, body: impl Into<Vec<u8>>) {
        self.answer(path_end, [Answer::Body(body.into())]);
    }

    pub fn requests(&self) -> Vec<String> {
        self.state.lock().unwrap().requests.clone()
    }
}

fn respond(mut stream: &TcpStream, state: &Mutex<State>) -> std::io::Result<()> {
    let head: Vec<_> = BufReader::new(stream)
        .lines()
        .map_while(Result::ok)
        .take_while(|line| !line.is_empty())
        .collect();
    let path = head.first().and_then(|line| line.split(' ').nth(1)).unwrap_or_default();
    let answer = {
        let mut state = state.lock().unwrap();
        state.requests.push(path.to_owned());
        let answers = state.answers.iter_mut().find(|(end, _)| path.ends_with(end.as_str()));
        answers.and_then(|(_, answers)| {
            if answers.len() > 1 { answers.pop_front() } else { answers.front().cloned() }
        })
    };
    let mut send = |status: u16, header: &str, length: usize, body: &[u8]| {
        write!(
            stream,
            "HTTP/1.1 {status} X\r\nConnection: close\r\n{header}Content-Length: {length}\r\n\r\n"
        )?;
        stream.write_all(body)
    };
    match answer.unwrap_or(Answer::Status(404)) {
        Answer::Body(body) => send(200, "", body.len(), &body),
        Answer::Status(status) => send(status, "Retry-After: 0\r\n", 0, b""),
        Answer::Redirect(place) => send(302, &format!("Location: {place}\r\n"), 0, b""),
        Answer::Truncated(body) => send(200, "", body.len(), &body[..body.len() / 2]),
        Answer::Stalled => send(200, "", 100, b"{").and_then(|()| stream.read(&mut [0]).map(drop)),
    }
}
