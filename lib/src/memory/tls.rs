//! TLS settings for the client, in pure Rust.

use std::path::Path;
use std::sync::Arc;

use ureq::tls::{PemItem, RootCerts, TlsConfig, parse_pem};

use super::fault::Fault;
use crate::files;

/// `authorities` is a PEM file to trust instead of the built-in roots.
pub fn config(authorities: Option<&str>) -> Result<TlsConfig, Fault> {
    // The library would panic, and release builds do not unwind.
    if !graviola::util::is_cpu_supported() {
        let why = "this processor lacks the instructions that Tenter's TLS needs";
        return Err(Fault::Tls(why.into()));
    }
    Ok(TlsConfig::builder()
        .unversioned_rustls_crypto_provider(Arc::new(rustls_graviola::default_provider()))
        .root_certs(authorities.map_or(Ok(RootCerts::WebPki), roots_in)?)
        .build())
}

fn roots_in(file: &str) -> Result<RootCerts, Fault> {
    let wrong = |why: String| Fault::Misconfigured(format!("SSL_CERT_FILE names {file}: {why}"));
    let text = files::read_text(Path::new(file), 4 << 20)
        .map_err(|error| wrong(error.to_string()))?
        .ok_or_else(|| wrong("no such file".into()))?;
    let certificates: Vec<_> = parse_pem(text.as_bytes())
        .map_while(Result::ok)
        .filter_map(|item| match item {
            PemItem::Certificate(certificate) => Some(certificate),
            _ => None,
        })
        .collect();
    if certificates.is_empty() {
        return Err(wrong("it holds no PEM certificate".into()));
    }
    Ok(certificates.into())
}
