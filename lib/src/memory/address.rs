//! A server's URL, checked and in one spelling.

use std::fmt;
use std::net::IpAddr;

use ureq::http::Uri;

use super::fault::Fault;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Address {
    pub secure: bool,
    /// An IPv6 address keeps its brackets.
    pub host: String,
    pub port: u16,
    path: String,
}

impl Address {
    /// The error never quotes the text, which may hold a password.
    pub fn parse(text: &str) -> Result<Self, Fault> {
        let wrong = |what| Fault::Misconfigured(format!("the memory server's URL {what}"));
        if text.contains(['@', '?', '#']) {
            return Err(wrong("must have no credentials, query or fragment"));
        }
        let form = || wrong("must look like http://127.0.0.1:8000 or https://example.com");
        let uri: Uri = text.trim().parse().map_err(|_| form())?;
        let secure = match uri.scheme_str() {
            Some("https") => true,
            Some("http") => false,
            _ => return Err(form()),
        };
        let authority = uri.authority().ok_or_else(form)?;
        let host = Some(authority.host()).filter(|host| !host.is_empty());
        let host = host.ok_or_else(form)?;
        let port = match authority.port_u16() {
            None if authority.as_str() == host => default_port(secure),
            None | Some(0) => return Err(wrong("has a port outside 1 to 65535")),
            Some(port) => port,
        };
        // People paste the address of the server's MCP endpoint.
        let path = uri.path().trim_end_matches('/');
        Ok(Self {
            secure,
            host: host.to_ascii_lowercase(),
            port,
            path: path.strip_suffix("/mcp").unwrap_or(path).into(),
        })
    }

    pub fn bare_host(&self) -> &str {
        self.host.trim_matches(['[', ']'])
    }

    pub fn is_loopback(&self) -> bool {
        let number = self.bare_host().parse::<IpAddr>();
        self.host == "localhost" || number.is_ok_and(|number| number.is_loopback())
    }
}

fn default_port(secure: bool) -> u16 {
    if secure { 443 } else { 80 }
}

impl fmt::Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = if self.secure { "https" } else { "http" };
        write!(out, "{scheme}://{}", self.host)?;
        if self.port != default_port(self.secure) {
            write!(out, ":{}", self.port)?;
        }
        out.write_str(&self.path)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spellings_of_one_server_agree() {
        for (typed, clean) in [
            (" HTTP://LocalHost:9/mcp/\r\n", "http://localhost:9"),
            ("https://example.com:443/team/", "https://example.com/team"),
            ("http://[::1]:9", "http://[::1]:9"),
        ] {
            assert_eq!(Address::parse(typed).unwrap().to_string(), clean);
        }
    }

    #[test]
    fn a_doubtful_url_is_refused_without_being_quoted() {
        for typed in [
            "",
            "hunter2",
            "hunter2:9",
            "ftp://hunter2",
            "http://:9",
            "http://me:hunter2@localhost",
            "http://localhost/?hunter2",
            "http://localhost/#hunter2",
            "http://localhost:hunter2",
            "http://localhost:99999",
        ] {
            let message = Address::parse(typed).unwrap_err().to_string();
            assert!(!message.contains("hunter2"), "{message}");
        }
    }

    #[test]
    fn only_loopback_counts_as_loopback() {
        let is_loopback = |host| {
            Address::parse(&format!("http://{host}"))
                .unwrap()
                .is_loopback()
        };
        assert!(
            ["localhost", "127.8.0.1", "[::1]"]
                .into_iter()
                .all(is_loopback)
        );
        let lookalikes = ["127.0.0.1.example.com", "localhost.example.com", "0.0.0.0"];
        assert!(!lookalikes.into_iter().any(is_loopback));
    }
}
