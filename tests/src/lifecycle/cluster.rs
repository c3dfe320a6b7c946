//! A cluster that Helm can install on.

use std::any::Any;

use serde_json::{Value, json};

use crate::chart::NAMESPACE;
use crate::control_plane::objects::{name_of, patched};
use crate::control_plane::{ControlPlane, Kubelet, RealKubewarden, StandIn};
use crate::process::{Finished, command, eventually, free_port, run};
use crate::{POLICIES, registry};

pub const CHART: &str = "charts/wherewhen";
/// The chart of the first release, as `helm package` left it.
pub const FIRST_RELEASE: &str = "tests/src/lifecycle/first-release.tgz";
pub const SECOND_RELEASE: &str = "tests/src/lifecycle/second-release.tgz";

pub struct Cluster {
    _kubewarden: Box<dyn Any>,
    _kubelet: Kubelet,
    /// What every install on it needs.
    pub values: Value,
    /// A `hooks.timeout` that is just enough for two rollouts.
    pub short_timeout: &'static str,
    pub plane: ControlPlane,
}

impl Cluster {
    pub fn with_stand_in() -> Self {
        let plane = ControlPlane::start().with_controllers();
        let values = json!({ "registry": "registry.invalid/test" });
        Self {
            _kubewarden: Box::new(StandIn::start(&plane)),
            _kubelet: Kubelet::start(&plane),
            values,
            short_timeout: "45s",
            plane,
        }
    }

    /// The policy server pulls the modules from a registry, over plain HTTP.
    pub fn with_real_kubewarden() -> Self {
        let plane = ControlPlane::start().with_controllers();
        let (kubelet, port) = (Kubelet::start(&plane), free_port());
        let (kubewarden, registry) =
            (RealKubewarden::start(&plane, &kubelet), registry::start(&plane.file(""), port));
        let host = format!("127.0.0.1:{port}");
        run(command("cp").args(["-R", "dist"]).arg(plane.file("dist")), "").ok();
        let mut push = command("tools/scripts/push.sh");
        push.env("REGISTRY", format!("{host}/test")).env("VERSION", env!("CARGO_PKG_VERSION"));
        // The kubelet runs the built waker for this image, so any file will do in it.
        run(push.env("POLICIES", POLICIES.join(" ")).arg(plane.file("dist")).arg("LICENSE"), "").ok();
        let values = json!({ "registry": format!("{host}/test"), "policyServer": { "insecureSources": [host], "replicas": 1 } });
        Self {
            _kubewarden: Box::new((kubewarden, registry)),
            _kubelet: kubelet,
            values,
            short_timeout: "150s",
            plane,
        }
    }

    /// The arguments are split at spaces.
    pub fn helm(&self, arguments: &str, input: &str) -> Finished {
        let mut helm = command("helm");
        helm.env("KUBECONFIG", self.plane.file("admin.kubeconfig"))
            .env("KUBECACHEDIR", self.plane.file("cache"));
        run(helm.args(arguments.split(' ')).args(["--namespace", NAMESPACE]), input)
    }

    /// Installs or upgrades.
    pub fn deploy(&self, chart: &str, values: &Value) -> Finished {
        let values = patched(self.values.clone(), values.clone());
        self.helm(&format!("upgrade --install --wait wherewhen {chart} --values -"), &values.to_string())
    }

    /// Runs the last command in backquotes that begins so, as it is written.
    #[track_caller]
    pub fn follow(&self, advice: &str, beginning: &str) {
        let quoted = advice.split('`').skip(1).step_by(2).filter(|line| line.starts_with(beginning));
        let line = quoted.last().unwrap_or_else(|| panic!("no `{beginning}` in: {advice}"));
        let mut shell = command("sh");
        shell
            .env("KUBECONFIG", self.plane.file("admin.kubeconfig"))
            .env("KUBECACHEDIR", self.plane.file("cache"));
        run(shell.args(["-c", line]), "").ok();
    }

    pub fn uninstall(&self) -> Finished {
        self.helm("uninstall wherewhen", "")
    }

    /// For a chart whose hooks do not wait.
    pub fn await_rollout(&self) {
        let is_live = |policy: &Value| {
            let mut conditions = policy["status"]["conditions"].as_array().into_iter().flatten();
            conditions.any(|condition| condition["type"] == "PolicyActive" && condition["status"] == "True")
        };
        let mut rounds = 0;
        eventually("the rollout is over", || {
            rounds =
                if self.plane.list("clusteradmissionpolicies").iter().all(is_live) { rounds + 1 } else { 0 };
            rounds > 8
        });
    }

    /// As `Mutating 30-affinity-merger`, sorted.
    pub fn webhooks(&self) -> Vec<String> {
        let all = self.plane.list("mutatingwebhookconfigurations,validatingwebhookconfigurations");
        let ours = all.iter().filter_map(|webhook| {
            let kind = webhook["kind"].as_str()?.strip_suffix("WebhookConfiguration")?;
            Some(format!("{kind} {}", name_of(webhook).split_once("wherewhen-")?.1))
        });
        ours.collect()
    }
}
