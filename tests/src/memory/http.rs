//! An HTTP server on loopback that can answer as no library would let it.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};

#[derive(Debug, Clone)]
pub struct Request {
    pub path: String,
    pub authorization: Option<String>,
    pub body: Value,
}

#[derive(Clone)]
pub enum Answer {
    Json(u16, Value),
    Raw(String),
    /// These bytes, and then one more every 20 ms for as long as the client listens.
    Trickle(&'static str),
}

impl Answer {
    /// The server's form of an error, with a message that quotes all that it was sent.
    pub fn error(status: u16, code: &str, request: &Request) -> Self {
        let error =
            json!({ "code": code, "message": format!("{request:?}"), "details": request.body });
        Self::Json(status, json!({ "error": error }))
    }

    fn write(self, stream: &mut dyn Stream) -> io::Result<()> {
        match self {
            Self::Json(status, body) => {
                let body = body.to_string();
                let head = "Content-Type: application/json\r\nConnection: close\r\nContent-Length";
                let text = format!(
                    "HTTP/1.1 {status} Mock\r\n{head}: {}\r\n\r\n{body}",
                    body.len()
                );
                stream.write_all(text.as_bytes())?
            }
            Self::Raw(text) => stream.write_all(text.as_bytes())?,
            Self::Trickle(start) => {
                stream.write_all(start.as_bytes())?;
                loop {
                    std::thread::sleep(Duration::from_millis(20));
                    stream.write_all(b" ")?;
                }
            }
        }
        stream.flush()
    }
}

pub trait Stream: Read + Write + Send {}
impl<T: Read + Write + Send> Stream for T {}

/// Serves until it is dropped.
pub struct Listener {
    pub port: u16,
    closed: Arc<AtomicBool>,
}

impl Listener {
    /// `wrap` may put TLS around each connection.
    pub fn start(
        wrap: impl Fn(TcpStream) -> Box<dyn Stream> + Send + 'static,
        answer: impl Fn(&Request) -> Answer + Send + Sync + 'static,
    ) -> Self {
        let socket = TcpListener::bind("127.0.0.1:0").unwrap();
        let listener = Self {
            port: socket.local_addr().unwrap().port(),
            closed: Arc::default(),
        };
        let (closed, answer) = (listener.closed.clone(), Arc::new(answer));
        std::thread::spawn(move || {
            for connection in socket
                .incoming()
                .flatten()
                .take_while(|_| !closed.load(SeqCst))
            {
                let (mut stream, answer) = (wrap(connection), answer.clone());
                std::thread::spawn(move || answer(&read_request(&mut stream)?).write(&mut stream));
            }
        });
        listener
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.closed.store(true, SeqCst);
        let _wakes_the_thread = TcpStream::connect(("127.0.0.1", self.port));
    }
}

fn read_request(stream: &mut dyn Stream) -> io::Result<Request> {
    let mut reader = BufReader::new(stream);
    let lines = reader.by_ref().lines().map_while(Result::ok);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let header = |wanted: &str| {
        let mut fields = head.iter().filter_map(|line| line.split_once(": "));
        fields.find_map(|(name, value)| name.eq_ignore_ascii_case(wanted).then_some(value))
    };
    let mut body = vec![0; header("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body)?;
    let path = head.first().and_then(|line| line.split(' ').nth(1));
    Ok(Request {
        path: path.ok_or(io::ErrorKind::UnexpectedEof)?.into(),
        authorization: header("authorization").map(String::from),
        body: serde_json::from_slice(&body).unwrap_or_default(),
    })
}

/// A port of our own that refuses connections: the client's end of one.
pub struct ClosedPort(
    TcpStream,
    #[expect(dead_code, reason = "held open")] TcpListener,
);

impl Default for ClosedPort {
    fn default() -> Self {
        let other_end = TcpListener::bind("127.0.0.1:0").unwrap();
        Self(
            TcpStream::connect(other_end.local_addr().unwrap()).unwrap(),
            other_end,
        )
    }
}

impl ClosedPort {
    pub fn url(&self) -> String {
        format!("http://{}", self.0.local_addr().unwrap())
    }
}
