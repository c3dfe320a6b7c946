//! The embedded host behind a thin webhook, for machines without `policy-server`.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};
use wherewhen_host::Module;
use wherewhen_shared::kubernetes::cluster::{Cluster, Query};

use super::Client;
use crate::policy::{decode, payload, settings_faults};
use crate::policy_server::Served;

struct Route {
    policy: Served,
    module: Module,
    client: Client,
}

pub struct Webhook {
    port: u16,
    /// `None` once it is stopping.
    connections: Arc<Mutex<Option<Vec<TcpStream>>>>,
    listener: Option<JoinHandle<()>>,
}

impl Webhook {
    pub fn start(
        port: u16,
        policies: Vec<Served>,
        kubeconfig: &Path,
        (certificate, key): (&Path, &Path),
    ) -> Self {
        let client = Client::new(kubeconfig);
        let route = |policy: Served| {
            let module = Module::load(&policy.module).unwrap();
            assert_eq!(settings_faults(&module, &policy.settings), None);
            Arc::new(Route { policy, module, client: client.clone() })
        };
        let routes: Arc<[_]> = policies.into_iter().map(route).collect();
        let identity = (
            vec![CertificateDer::from_pem_file(certificate).unwrap()],
            PrivateKeyDer::from_pem_file(key).unwrap(),
        );
        #[expect(deprecated, reason = "kube already builds rustls on ring, which does for loopback")]
        let tls = Arc::new(
            ServerConfig::builder().with_no_client_auth().with_single_cert(identity.0, identity.1).unwrap(),
        );

        let (listener, connections) =
            (TcpListener::bind(("127.0.0.1", port)).unwrap(), Arc::new(Mutex::new(Some(Vec::new()))));
        let open = Arc::clone(&connections);
        let listener = std::thread::spawn(move || {
            for socket in listener.incoming().flatten() {
                let Some(open) = &mut *open.lock().unwrap() else { return };
                open.push(socket.try_clone().unwrap());
                socket.set_nodelay(true).unwrap();
                let (stream, routes) = (
                    StreamOwned::new(ServerConnection::new(Arc::clone(&tls)).unwrap(), socket),
                    Arc::clone(&routes),
                );
                std::thread::spawn(move || converse(BufReader::new(stream), &routes));
            }
        });
        Self { port, connections, listener: Some(listener) }
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        self.connections
            .lock()
            .unwrap()
            .take()
            .into_iter()
            .flatten()
            .for_each(|socket| drop(socket.shutdown(Shutdown::Both)));
        // One more connection wakes the listener, which then sees that it must stop.
        let _ = TcpStream::connect(("127.0.0.1", self.port));
        self.listener.take().map(JoinHandle::join);
    }
}

/// As much of HTTP/1.1 as the API server uses.
fn converse(mut stream: BufReader<impl Read + Write>, routes: &[Arc<Route>]) -> io::Result<()> {
    loop {
        let head: Vec<_> =
            stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let Some(length) = head.iter().find_map(|line| line.strip_prefix("Content-Length: ")) else {
            return Ok(());
        };
        let mut body = vec![0; length.parse().unwrap()];
        stream.read_exact(&mut body)?;
        let route = routes
            .iter()
            .find(|route| head[0].starts_with(&format!("POST /validate/{}?", route.policy.id)))
            .unwrap();
        let reply = review(route, &serde_json::from_slice::<Value>(&body)?["request"]).to_string();
        let reply = format!(
            "HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: {}\r\n\r\n{reply}",
            reply.len()
        );
        stream.get_mut().write_all(reply.as_bytes())?;
    }
}

fn review(route: &Arc<Route>, request: &Value) -> Value {
    let answer = decode(
        &route.module.call("validate", &payload(&route.policy.settings, request), route.clone()).unwrap(),
    );
    let mut response = json!({ "uid": request["uid"], "allowed": answer.accepted, "warnings": answer.warnings, "status": { "message": answer.message } });
    if let Some(changed) = answer.mutated_object {
        response["patch"] =
            BASE64_STANDARD.encode(json_patch::diff(&request["object"], &changed).to_string()).into();
        response["patchType"] = "JSONPatch".into();
    }
    json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "response": response })
}

impl Route {
    fn allow(&self, query: Query<'_>) -> Result<&Client, String> {
        let wanted = json!({ "apiVersion": query.kind.api_version, "kind": query.kind.kind });
        let is_granted = self.policy.reads.as_array().is_some_and(|reads| reads.contains(&wanted));
        is_granted.then_some(&self.client).ok_or(format!("contextAwareResources lacks {wanted}"))
    }
}

impl Cluster for Route {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        self.allow(query)?.list(query)
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        self.allow(query)?.get(query, name)
    }
}
