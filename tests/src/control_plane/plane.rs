//! A real Kubernetes control plane on loopback, with no kubelet. Dropping it stops everything.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::client::Client;
use super::objects::{kubewarden_crds, namespace};
use crate::chart::NAMESPACE;
use crate::process::{Daemon, Finished, command, eventually, free_port, run};

const ADMIN_TOKEN: &str = "admin-token";
const CONTROLLER_TOKEN: &str = "controller-token";

pub struct ControlPlane {
    // Dropped in this order: clients before their servers, and the folder last.
    controllers: Vec<Daemon>,
    api_server: Option<Daemon>,
    _etcd: Daemon,
    port: u16,
    etcd_url: String,
    folder: TempDir,
}

impl ControlPlane {
    /// etcd and the API server.
    pub fn start() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let openssl = |arguments: &str| {
            run(command("openssl").current_dir(&folder).args(arguments.split(' ')), "").ok()
        };
        let new_key = "-nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -days 2";
        openssl(&format!("req -x509 {new_key} -subj /CN=ca -keyout ca.key -out ca.crt"));
        openssl(&format!(
            "req -x509 {new_key} -subj /CN=loopback -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
        ));
        let tokens = format!(
            "{ADMIN_TOKEN},admin,admin,system:masters\n{CONTROLLER_TOKEN},system:kube-controller-manager,controllers\n"
        );
        std::fs::write(folder.path().join("tokens.csv"), tokens).unwrap();

        let (etcd_port, peer_url) = (free_port(), format!("http://127.0.0.1:{}", free_port()));
        let etcd_url = format!("http://127.0.0.1:{etcd_port}");
        let mut etcd = command("etcd");
        etcd.current_dir(&folder).args([
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            "--listen-client-urls",
            &etcd_url,
            "--advertise-client-urls",
            &etcd_url,
        ]);
        etcd.args(["--listen-peer-urls", &peer_url]);
        let etcd = Daemon::start(&mut etcd, &folder.path().join("etcd.log")).listening_on(etcd_port);

        let mut plane = Self {
            controllers: Vec::new(),
            api_server: None,
            _etcd: etcd,
            port: free_port(),
            etcd_url,
            folder,
        };
        plane.write_kubeconfig("admin", ADMIN_TOKEN);
        plane.restart_api_server();
        plane
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn daemon(&self, program: &str, flags: &str) -> Daemon {
        Daemon::start(
            command(program).current_dir(&self.folder).args(flags.split_whitespace()),
            &self.file(&format!("{program}.log")),
        )
    }

    pub fn stop_api_server(&mut self) {
        self.api_server = None;
    }

    pub fn restart_api_server(&mut self) {
        self.stop_api_server();
        let flags = format!(
            "--etcd-servers={} --bind-address=127.0.0.1 --secure-port={} --advertise-address=127.0.0.1 --endpoint-reconciler-type=none
             --tls-cert-file=tls.crt --tls-private-key-file=tls.key --token-auth-file=tokens.csv --authorization-mode=RBAC
             --service-account-issuer=test --service-account-key-file=ca.crt --service-account-signing-key-file=ca.key
             --service-cluster-ip-range=10.0.0.0/24 --disable-admission-plugins=ServiceAccount,TaintNodesByCondition
             --feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true",
            self.etcd_url, self.port
        );
        self.api_server = Some(self.daemon("kube-apiserver", &flags).listening_on(self.port));
        eventually("the API server is ready", || self.kubectl("get --raw /readyz", "").status == Some(0));
    }

    /// The scheduler, and the controllers of workloads, each under its own service account.
    pub fn with_controllers(mut self) -> Self {
        self.write_kubeconfig("controllers", CONTROLLER_TOKEN);
        let flags = "--kubeconfig=controllers.kubeconfig --use-service-account-credentials --controllers=deployment,replicaset,daemonset,statefulset,job,clusterrole-aggregation,horizontalpodautoscaling,garbagecollector --horizontal-pod-autoscaler-sync-period=2s";
        self.controllers = vec![
            self.daemon("kube-controller-manager", &format!("{flags} --secure-port=0 --leader-elect=false")),
            self.daemon(
                "kube-scheduler",
                "--kubeconfig=admin.kubeconfig --secure-port=0 --leader-elect=false",
            ),
        ];
        self
    }

    /// After [`Self::with_controllers`]: those that few tests need, between commas.
    pub fn add_controllers(&mut self, names: &str) {
        let flags = format!(
            "--kubeconfig=controllers.kubeconfig --use-service-account-credentials --controllers={names}"
        );
        let mut manager = command("kube-controller-manager");
        manager
            .current_dir(&self.folder)
            .args(flags.split(' '))
            .args(["--secure-port=0", "--leader-elect=false"]);
        self.controllers.push(Daemon::start(&mut manager, &self.file("more-controllers.log")));
    }

    /// Deployments get their ReplicaSets, which is enough for a rollback, and no pods.
    pub fn with_deployment_controller(mut self) -> Self {
        let flags = "--kubeconfig=admin.kubeconfig --controllers=deployment --kube-api-qps=100 --secure-port=0 --leader-elect=false";
        self.controllers = vec![self.daemon("kube-controller-manager", flags)];
        self
    }

    fn write_kubeconfig(&self, user: &str, token: &str) -> PathBuf {
        let config = json!({
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "clusters": [{ "name": "test", "cluster": { "server": format!("https://127.0.0.1:{}", self.port), "certificate-authority": self.file("ca.crt") } }],
            "users": [{ "name": "test", "user": { "token": token } }],
            "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "test" } }],
        });
        let path = self.file(&format!("{user}.kubeconfig"));
        std::fs::write(&path, config.to_string()).unwrap();
        path
    }

    /// Where controller-runtime looks for it, if `TMPDIR` is the control plane's folder.
    pub fn offer_webhook_certificate(&self) {
        let certificates = self.file("k8s-webhook-server/serving-certs");
        std::fs::create_dir_all(&certificates).unwrap();
        for file in ["tls.crt", "tls.key"] {
            std::fs::copy(self.file(file), certificates.join(file)).unwrap();
        }
    }

    pub fn service_account_kubeconfig(&self, namespace: &str, name: &str) -> PathBuf {
        self.client().kubeconfig_for(namespace, name, &format!("{name}.kubeconfig")).unwrap()
    }

    /// As the administrator. The arguments are split at spaces.
    pub fn kubectl(&self, arguments: &str, input: impl ToString) -> Finished {
        let mut kubectl = command("kubectl");
        kubectl.env("KUBECONFIG", self.file("admin.kubeconfig")).env("KUBECACHEDIR", self.file("cache"));
        run(kubectl.args(arguments.split_whitespace()), input.to_string())
    }

    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        if !objects.is_empty() {
            self.kubectl("apply -f -", json!({ "apiVersion": "v1", "kind": "List", "items": objects })).ok();
        }
    }

    /// Kubewarden's namespace and kinds, with the CRDs that `KUBEWARDEN_CRDS` names or else with lax ones.
    pub fn prepare_for_kubewarden(&self) {
        self.apply(&[namespace("kubewarden"), namespace(NAMESPACE)]);
        match std::env::var("KUBEWARDEN_CRDS") {
            Ok(path) => drop(self.kubectl(&format!("create -f {path}"), "").ok()),
            Err(_) => self.apply(&kubewarden_crds()),
        }
        self.wait_for_crds();
    }

    pub fn wait_for_crds(&self) {
        eventually("the CRDs are served", || {
            self.kubectl("wait --for condition=established crd --all", "").status == Some(0)
        });
    }

    /// The CLI, with one of the control plane's kubeconfigs. The arguments are split at spaces.
    pub fn wherewhen(&self, kubeconfig: impl AsRef<Path>, arguments: &str) -> Finished {
        let mut cli = command(crate::built_program("wherewhen"));
        run(
            cli.args(arguments.split_whitespace())
                .arg("--kubeconfig")
                .arg(self.folder.path().join(kubeconfig)),
            "",
        )
    }

    /// `null` if it cannot be read.
    pub fn get(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.kubectl(&format!("get -o json {arguments}"), "").out).unwrap_or_default()
    }

    /// Through the subresource, if the kind has one. `input` is for `-f -`.
    pub fn set_status(&self, object: &str, input: impl ToString, status: Value) {
        let patch = format!("patch {object} --type merge -p {}", json!({ "status": status }));
        if self.kubectl(&format!("{patch} --subresource status"), input.to_string()).status != Some(0) {
            self.kubectl(&patch, input).ok();
        }
    }

    /// Waits until the field at a JSON pointer has this value.
    #[track_caller]
    pub fn reaches(&self, object: &str, pointer: &str, value: impl Into<Value>) {
        let value = value.into();
        eventually(&format!("{object} has {value} at {pointer}"), || {
            let found = self.get(object);
            !found.is_null() && *found.pointer(pointer).unwrap_or(&Value::Null) == value
        });
    }

    pub fn list(&self, arguments: &str) -> Vec<Value> {
        self.get(arguments)["items"].as_array().cloned().unwrap_or_default()
    }

    /// The sum of the API server's own counter, over the series whose labels hold all of `labels`.
    pub fn counted(&self, counter: &str, labels: &[&str]) -> usize {
        let metrics = self.kubectl("get --raw /metrics", "").ok();
        let series = metrics.lines().filter_map(|line| line.strip_prefix(counter)?.strip_prefix('{'));
        let wanted = series.filter(|line| labels.iter().all(|label| line.contains(label)));
        wanted.map(|line| line.rsplit(' ').next().unwrap().parse::<usize>().unwrap()).sum()
    }

    pub fn client(&self) -> Client {
        Client::new(&self.file("admin.kubeconfig"))
    }
}
