//! Requests to the server: bounded in size, under one wall-clock deadline, never redirected.

use std::io::{self, ErrorKind};
use std::time::{Duration, Instant};

use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::http::header::{AUTHORIZATION, CONTENT_TYPE, ETAG, IF_MATCH, RETRY_AFTER};
use ureq::http::{Method, Request, Response, StatusCode};
use ureq::{Agent, Body};

use super::config::Config;
use super::fault::Fault;
use super::tls;

const REPLY_LIMIT: u64 = 1 << 20;
/// The library zeroes its buffers, and a hook pays for each page.
const BUFFER: usize = 32 << 10;

pub struct Client<'a> {
    pub config: &'a Config,
    agent: Agent,
    deadline: Instant,
    request_timeout: Option<Duration>,
    waits_while_busy: bool,
}

pub struct Reply {
    body: Vec<u8>,
    pub etag: Option<String>,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, Fault> {
        serde_json::from_slice(&self.body).map_err(|_| Fault::Malformed)
    }
}

impl<'a> Client<'a> {
    /// All of its requests together get `patience`.
    pub fn new(config: &'a Config, timeout: Duration) -> Result<Self, Fault> {
        let deadline = Instant::now() + timeout;
        let mut agent = Agent::config_builder()
            .user_agent(concat!("tenter/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .max_response_header_size(BUFFER / 2)
            .input_buffer_size(BUFFER)
            .output_buffer_size(BUFFER);
        if config.server.secure {
            agent = agent.tls_config(tls::config(config.authorities.as_deref())?);
        }
        // A proxy could read plain HTTP, and would reach its own loopback instead of ours.
        if !config.server.secure || config.server.is_loopback() {
            agent = agent.proxy(None);
        }
        Ok(Self {
            config,
            agent: agent.build().into(),
            deadline,
            request_timeout: None,
            waits_while_busy: false,
        })
    }

    /// A client with the short timeouts that apply while a prompt waits.
    pub(super) fn with_prompt_deadline(config: &'a Config) -> Result<Self, Fault> {
        Ok(Self {
            request_timeout: config.request_timeout,
            ..Self::new(config, config.deadline)?
        })
    }

    /// For work that nobody waits for: a request that a busy server turns away is sent again.
    pub(super) fn waiting_while_busy(self) -> Self {
        Self {
            waits_while_busy: true,
            ..self
        }
    }

    pub fn get(&self, path: &str) -> Result<Reply, Fault> {
        self.send(Method::GET, path, None, None)
    }

    pub fn post<T: DeserializeOwned>(&self, path: &str, body: &Value) -> Result<T, Fault> {
        self.send(Method::POST, path, Some(body), None)?.json()
    }

    pub fn put(&self, path: &str, body: &Value, if_match: Option<&str>) -> Result<Reply, Fault> {
        self.send(Method::PUT, path, Some(body), if_match)
    }

    fn send(
        &self,
        method: Method,
        path: &str,
        body: Option<&Value>,
        if_match: Option<&str>,
    ) -> Result<Reply, Fault> {
        let mut request = Request::builder()
            .method(method)
            .uri(format!("{}{path}", self.config.server));
        for (name, value) in [
            (CONTENT_TYPE, body.map(|_| "application/json")),
            (
                AUTHORIZATION,
                self.config.token.as_ref().map(super::token::Token::header),
            ),
            (IF_MATCH, if_match),
        ] {
            if let Some(value) = value {
                request = request.header(name, value);
            }
        }
        let request = request
            .body(body.map(Value::to_string).unwrap_or_default())
            .map_err(|_| Fault::Malformed)?;
        let mut response = loop {
            let attempt = self.agent.configure_request(request.clone());
            let attempt = attempt.timeout_global(Some(self.time_left()?)).build();
            let response = self.agent.run(attempt).map_err(fault)?;
            match self.pause_after(&response) {
                Some(pause) => std::thread::sleep(pause),
                None => break response,
            }
        };

        let body = response
            .body_mut()
            .with_config()
            .limit(REPLY_LIMIT)
            .read_to_vec();
        if !response.status().is_success() {
            let error: Value =
                serde_json::from_slice(&body.unwrap_or_default()).unwrap_or_default();
            let status = response.status().as_u16();
            return Err(Fault::of_status(status, error["error"]["code"].as_str()));
        }
        let etag = response.headers().get(ETAG);
        Ok(Reply {
            body: body.map_err(fault)?,
            etag: etag.and_then(|tag| tag.to_str().ok()).map(String::from),
        })
    }

    /// How long to wait before a retry. A 503 without `Retry-After` is not retried: the server has
    /// no model.
    fn pause_after(&self, response: &Response<Body>) -> Option<Duration> {
        let is_busy = response.status() == StatusCode::SERVICE_UNAVAILABLE;
        let asked = response.headers().get(RETRY_AFTER);
        let asked = asked.filter(|_| is_busy && self.waits_while_busy)?;
        let seconds = asked.to_str().ok().and_then(|it| it.parse().ok());
        let pause = Duration::from_secs(seconds.unwrap_or(1).max(1));
        (Instant::now().checked_add(pause)? < self.deadline).then_some(pause)
    }

    fn time_left(&self) -> Result<Duration, Fault> {
        let left = self.deadline.checked_duration_since(Instant::now());
        Ok(left
            .ok_or(Fault::Timeout)?
            .min(self.request_timeout.unwrap_or(Duration::MAX)))
    }
}

fn fault(error: ureq::Error) -> Fault {
    use ureq::Error;
    match error {
        Error::Timeout(_) => Fault::Timeout,
        Error::Io(error) => fault_of_io(&error),
        Error::HostNotFound => Fault::Unreachable("its name is not known"),
        Error::ConnectionFailed => Fault::Unreachable("no connection could be made"),
        Error::ConnectProxyFailed(_) => Fault::Unreachable("the proxy refused"),
        Error::Rustls(error) => Fault::Tls(error.to_string()),
        Error::Tls(why) => Fault::Tls(why.into()),
        Error::BodyExceedsLimit(_) | Error::LargeResponseHeader(..) => Fault::TooLarge,
        _ => Fault::Malformed,
    }
}

fn fault_of_io(error: &io::Error) -> Fault {
    match error.kind() {
        ErrorKind::TimedOut | ErrorKind::WouldBlock => Fault::Timeout,
        ErrorKind::ConnectionRefused => Fault::Unreachable("connection refused"),
        ErrorKind::PermissionDenied => Fault::Unreachable("a sandbox or firewall forbids it"),
        ErrorKind::ConnectionReset
        | ErrorKind::ConnectionAborted
        | ErrorKind::BrokenPipe
        | ErrorKind::UnexpectedEof => Fault::Dropped,
        // How the TLS library's errors arrive.
        ErrorKind::InvalidData => Fault::Tls(error.to_string()),
        _ => Fault::Unreachable("its name is not known, or there is no route to it"),
    }
}
