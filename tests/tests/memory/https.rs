//! HTTPS, against the mock behind a certificate that `openssl` makes on the spot.

use std::process::Command;
use std::sync::Arc;

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::*;

fn secure_mock(sandbox: &Sandbox, certified_address: &str) -> Mock {
    let made = Command::new("openssl")
        .args(
            "req -x509 -newkey rsa:2048 -nodes -subj /CN=mock -keyout key.pem -out cert.pem"
                .split(' '),
        )
        .args(["-addext", "basicConstraints=critical,CA:FALSE"])
        .args(["-addext", &format!("subjectAltName=IP:{certified_address}")])
        .current_dir(&sandbox.home)
        .output()
        .expect("openssl is installed");
    assert!(made.status.success(), "{made:?}");
    let config = ServerConfig::builder_with_provider(Arc::new(rustls_graviola::default_provider()))
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(
            vec![CertificateDer::from_pem_slice(sandbox.read("~/cert.pem").as_bytes()).unwrap()],
            PrivateKeyDer::from_pem_slice(sandbox.read("~/key.pem").as_bytes()).unwrap(),
        );
    let config = Arc::new(config.unwrap());
    let server = Mock::wrapped(move |connection| {
        Box::new(StreamOwned::new(
            ServerConnection::new(config.clone()).unwrap(),
            connection,
        ))
    });
    memory::connect(sandbox, &server.url().replace("http:", "https:"), "");
    server.recalling(FACT);
    server
}

fn trust_certificate(sandbox: &mut Sandbox) {
    let file = sandbox.spelled(&sandbox.path("~/cert.pem"));
    set(sandbox, "SSL_CERT_FILE", &file);
}

#[test]
fn https_works_once_the_servers_certificate_is_trusted() {
    let mut sandbox = Sandbox::new();
    let server = secure_mock(&sandbox, "127.0.0.1");
    let notice = prompt(&sandbox, PROMPT).notice();
    assert!(
        notice.contains("securely") && notice.contains("UnknownIssuer"),
        "{notice}"
    );
    assert_eq!(server.requests().len(), 0);

    trust_certificate(&mut sandbox);
    assert!(prompt(&sandbox, PROMPT).context().contains(FACT));
    server.await_sent(CAPTURE, 1);
}

#[test]
fn a_certificate_for_another_address_is_refused() {
    let mut sandbox = Sandbox::new();
    let server = secure_mock(&sandbox, "127.0.0.2");
    trust_certificate(&mut sandbox);
    assert_fails(
        &run_memory(&sandbox, &["remember", FACT]),
        "not valid for name",
    );
    assert_eq!(server.requests().len(), 0);
}
