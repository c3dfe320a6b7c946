//! The CLI reaches a cluster by the way that kubectl would.

use std::io::Read;
use std::net::TcpListener;
use std::sync::mpsc;

use serde_json::json;
use wherewhen_tests::built_program;
use wherewhen_tests::process::{command, free_port, run};

/// A proxy that notes the first byte that it is sent, and hangs up.
fn proxy() -> (String, mpsc::Receiver<u8>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    let (note, noted) = mpsc::channel();
    std::thread::spawn(move || {
        let (mut socket, _) = listener.accept().unwrap();
        let mut first = [0];
        socket.read_exact(&mut first).unwrap();
        note.send(first[0]).unwrap();
    });
    (address, noted)
}

#[test]
fn proxies_and_missing_files_are_treated_as_by_kubectl() {
    const CONNECT: Option<u8> = Some(b'C');
    const SOCKS: Option<u8> = Some(5);
    // A connection to 0.0.0.0 stays on this machine, and yet that is no loopback address.
    let table = [
        ("0.0.0.0", "HTTPS_PROXY", "http", "", CONNECT),
        ("0.0.0.0", "HTTPS_PROXY", "socks5", "", SOCKS),
        ("0.0.0.0", "HTTPS_PROXY", "http", "example.com", CONNECT),
        ("0.0.0.0", "HTTPS_PROXY", "http", "example.com, 0.0.0.0/8", None),
        ("0.0.0.0", "HTTPS_PROXY", "socks5", "*", None),
        ("127.0.0.1", "HTTPS_PROXY", "http", "", None),
        ("127.0.0.1", "proxy-url", "socks5", "*", SOCKS),
    ];
    for (host, given_as, scheme, exempt, expected) in table {
        let (address, noted) = proxy();
        let url = format!("{scheme}://{address}");
        let own_proxy = (given_as == "proxy-url").then_some(&url);
        let cluster = json!({ "server": format!("https://{host}:{}", free_port()), "insecure-skip-tls-verify": true, "proxy-url": own_proxy });
        let config = json!({ "current-context": "a", "contexts": [{ "name": "a", "context": { "cluster": "a" } }], "clusters": [{ "name": "a", "cluster": cluster }] });
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("config"), config.to_string()).unwrap();

        let mut cli = command(built_program("wherewhen"));
        cli.arg("status").current_dir(&folder).env_clear().env("KUBECONFIG", "absent:config");
        let error = run(cli.env(given_as, &url).env("NO_PROXY", exempt), "").failed();
        assert!(error.contains("cannot reach the cluster"), "{error}");
        assert_eq!(noted.try_recv().ok(), expected, "{host} {given_as} {scheme} {exempt}");
    }
}
