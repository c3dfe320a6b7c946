//! Kubewarden's own `policy-server`, on loopback.

use std::path::{Path, PathBuf};

use serde_json::{Map, Value, json};

use crate::process::{Daemon, command, free_port};

#[derive(Clone, PartialEq)]
pub struct Served {
    /// The last part of its path, `/validate/ID`.
    pub id: String,
    pub module: PathBuf,
    pub settings: Value,
    pub reads: Value,
    pub mutating: bool,
    pub is_monitoring: bool,
}

/// With a certificate and its key it serves HTTPS.
pub fn start(
    folder: &Path,
    port: u16,
    policies: &[Served],
    kubeconfig: Option<&Path>,
    tls: Option<(&Path, &Path)>,
) -> Daemon {
    let entry = |policy: &Served| {
        let entry = json!({
            "module": format!("file://{}", policy.module.display()),
            "settings": policy.settings,
            "policyMode": if policy.is_monitoring { "monitor" } else { "protect" },
            "allowedToMutate": policy.mutating,
            "contextAwareResources": policy.reads.as_array().cloned().unwrap_or_default(),
            "hostCapabilities": ["*"],
        });
        (policy.id.clone(), entry)
    };
    std::fs::write(
        folder.join("policies.yml"),
        Value::from(policies.iter().map(entry).collect::<Map<_, _>>()).to_string(),
    )
    .unwrap();
    let mut server = command("policy-server");
    server.current_dir(folder).args([
        "--addr",
        "127.0.0.1",
        "--policies",
        "policies.yml",
        "--log-level",
        "warn",
    ]);
    server.args(["--port", &port.to_string(), "--readiness-probe-port", &free_port().to_string()]);
    match kubeconfig {
        Some(kubeconfig) => server.env("KUBECONFIG", kubeconfig),
        None => server.env("KUBECONFIG", folder.join("none")).arg("--ignore-kubernetes-connection-failure"),
    };
    if let Some((certificate, key)) = tls {
        server.arg("--cert-file").arg(certificate).arg("--key-file").arg(key);
    }
    Daemon::start(&mut server, &folder.join("policy-server.log")).listening_on(port)
}
