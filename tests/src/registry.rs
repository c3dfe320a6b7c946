//! A real OCI registry on loopback.

use std::path::Path;

use serde_json::json;

use crate::process::{Daemon, command};

pub fn start(folder: &Path, port: u16) -> Daemon {
    let config = json!({ "version": 0.1, "storage": { "inmemory": {} }, "http": { "addr": format!("127.0.0.1:{port}") } });
    std::fs::write(folder.join("registry.yml"), config.to_string()).unwrap();
    let mut registry = command("docker-registry");
    Daemon::start(registry.arg("serve").arg(folder.join("registry.yml")), &folder.join("registry.log"))
        .listening_on(port)
}
