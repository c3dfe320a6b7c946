//! The chart as `helm template` renders it, applied, with the waker run by hand under its service account.

use std::path::PathBuf;
use std::process::Command;

use serde_json::Value;

use super::{ControlPlane, StandIn};
use crate::chart::{self, NAMESPACE, of_kind, strings};
use crate::process::{Daemon, Finished, command, eventually, free_port, is_on_path, run};

pub struct Release {
    pub waker: Option<Daemon>,
    kubewarden: StandIn,
    pub waker_program: PathBuf,
    rendered: Vec<Value>,
    waker_port: u16,
    pub plane: ControlPlane,
}

impl Release {
    /// Everything but the waker.
    pub fn install(plane: ControlPlane, values: &Value) -> Self {
        plane.kubectl("apply -f charts/wherewhen/crds", "").ok();
        let mut release = Self {
            waker: None,
            kubewarden: StandIn::start(&plane),
            waker_program: crate::built_program("wherewhen-waker"),
            rendered: Vec::new(),
            waker_port: free_port(),
            plane,
        };
        release.upgrade(values);
        release
    }

    pub fn upgrade(&mut self, values: &Value) {
        self.deploy(chart::render(values));
    }

    /// Adds policies that are not the chart's to its policy server, or replaces them.
    pub fn add_policies(&mut self, policies: Vec<Value>) {
        self.rendered.retain(|old| policies.iter().all(|new| new["metadata"] != old["metadata"]));
        self.deploy([self.rendered.clone(), policies].concat());
    }

    fn deploy(&mut self, rendered: Vec<Value>) {
        self.rendered = rendered;
        self.plane.apply(&self.rendered);
        self.kubewarden.wait_until_live();
    }

    /// See [`StandIn::step_aside`]. `None`, and no change, if `policy-server` is not on `PATH`.
    pub fn serve_directly(&mut self) -> Option<Daemon> {
        is_on_path("policy-server").then(|| self.kubewarden.step_aside(&self.plane))
    }

    pub fn stop_server(&mut self) {
        self.kubewarden.set_away(true);
    }

    pub fn start_server(&mut self) {
        self.kubewarden.set_away(false);
    }

    fn waker_command(&self) -> Command {
        let pod = &of_kind(&self.rendered, "Deployment").next().unwrap()["spec"]["template"]["spec"];
        let account = pod["serviceAccountName"].as_str().unwrap();
        let mut waker = command(&self.waker_program);
        waker.env("KUBECONFIG", self.plane.service_account_kubeconfig(NAMESPACE, account));
        waker.args(
            strings(&pod["containers"][0]["args"]).into_iter().filter(|flag| !flag.starts_with("--listen")),
        );
        waker
    }

    pub fn start_waker(&mut self) {
        self.waker = None;
        let mut waker = self.waker_command();
        self.waker = Some(Daemon::start(
            waker.arg(format!("--listen=127.0.0.1:{}", self.waker_port)),
            &self.plane.file("waker.log"),
        ));
        eventually("the waker is ready", || {
            self.ask_waker("readyz").and(self.ask_waker("healthz")).is_some()
        });
    }

    /// Beside the first, for as long as it is kept.
    pub fn second_waker(&self) -> Daemon {
        let port = free_port();
        Daemon::start(
            self.waker_command().arg(format!("--listen=127.0.0.1:{port}")),
            &self.plane.file("second-waker.log"),
        )
        .listening_on(port)
    }

    pub fn waker_address(&self) -> String {
        format!("127.0.0.1:{}", self.waker_port)
    }

    pub fn waker_metrics(&self) -> String {
        self.ask_waker("metrics").unwrap()
    }

    fn ask_waker(&self, path: &str) -> Option<String> {
        ureq::get(format!("http://127.0.0.1:{}/{path}", self.waker_port))
            .config()
            .proxy(None)
            .build()
            .call()
            .ok()?
            .body_mut()
            .read_to_string()
            .ok()
    }

    pub fn waker_metric(&self, name: &str) -> f64 {
        let metrics = self.waker_metrics();
        metrics
            .lines()
            .find_map(|line| line.strip_prefix(&format!("wherewhen_waker_{name} "))?.parse().ok())
            .unwrap()
    }

    pub fn sweep_once(&self) -> Finished {
        run(self.waker_command().arg("--once"), "")
    }

    pub fn expect_clean(&self) -> Finished {
        run(self.waker_command().args(["--once", "--expect-clean"]), "")
    }
}
