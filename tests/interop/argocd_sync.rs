//! Argo CD's application controller and repo server, with Redis.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{namespace, object, patched};
use wherewhen_tests::lifecycle::{Chart, Cluster, Installer, any_installer};
use wherewhen_tests::process::{Daemon, command, eventually, free_port, run};
use wherewhen_tests::{assert_mentions, objects_in, yaml};

use crate::argocd::INSTALLATION;
use crate::gitops::{self, DeploysFromGit, Repository, chart_address, from_manual, version_of};
use crate::support::{add_crds, controller};

const PAGE: &str = "docs/guides/argocd.md";

struct ArgoCd {
    _programs: [Daemon; 3],
    cluster: Cluster,
}

impl ArgoCd {
    fn start() -> Self {
        let cluster = Cluster::with_real_kubewarden();
        let plane = &cluster.plane;
        add_crds(
            plane,
            &["applications.argoproj.io", "applicationsets.argoproj.io", "appprojects.argoproj.io"],
        );
        plane.apply(&[namespace("argocd")]);
        plane.apply(&objects_in(INSTALLATION));
        plane.apply(&[json!({
            "apiVersion": "v1",
            "kind": "Secret",
            "metadata": { "name": "registry", "namespace": "argocd", "labels": { "argocd.argoproj.io/secret-type": "repository" } },
            "stringData": { "type": "oci", "url": chart_address(&cluster), "insecureOCIForceHttp": "true" },
        })]);
        let mut kubeconfig: Value =
            serde_json::from_slice(&std::fs::read(plane.file("admin.kubeconfig")).unwrap()).unwrap();
        kubeconfig["contexts"][0]["context"]["namespace"] = json!("argocd");
        std::fs::write(plane.file("argocd.kubeconfig"), kubeconfig.to_string()).unwrap();

        let [redis_port, repo_port] = [free_port(), free_port()];
        let redis = controller(plane, "redis-server", |redis| {
            redis.args(["--bind", "127.0.0.1", "--save", "", "--port", &redis_port.to_string()])
        });
        let redis = redis.listening_on(redis_port);
        let start = |program: &str, flags: String| {
            controller(plane, program, |argo| {
                for variable in ["SSH_DATA_PATH", "TLS_DATA_PATH", "GPG_DATA_PATH", "PLUGINSOCKFILEPATH"] {
                    argo.env(format!("ARGOCD_{variable}"), plane.file(""));
                }
                argo.env("KUBECONFIG", plane.file("argocd.kubeconfig")).env("TMPDIR", plane.file(""));
                argo.env("ARGOCD_FAKE_IN_CLUSTER", "true").env("ARGOCD_GPG_ENABLED", "false");
                argo.args(flags.split(' '))
                    .arg(format!("--redis=127.0.0.1:{redis_port}"))
                    .arg(format!("--metrics-port={}", free_port()))
            })
        };
        let repo_server = start(
            "argocd-repo-server",
            format!(
                "--address=127.0.0.1 --metrics-address=127.0.0.1 --port={repo_port} --disable-tls --client-ca-path="
            ),
        );
        let repo_server = repo_server.listening_on(repo_port);
        let flags = format!(
            "--repo-server=127.0.0.1:{repo_port} --repo-server-plaintext --commit-server=127.0.0.1:1"
        );
        Self { _programs: [start("argocd-application-controller", flags), repo_server, redis], cluster }
    }

    fn application(&self, name: &str) -> Value {
        self.cluster.plane.get(&format!("application {name} -n argocd"))
    }

    /// Has Argo CD compare the Application, and waits until it has and no sync is running.
    fn refresh(&self, name: &str) -> Value {
        let plane = &self.cluster.plane;
        plane
            .kubectl(
                &format!(
                    "annotate --overwrite application {name} -n argocd argocd.argoproj.io/refresh=normal"
                ),
                "",
            )
            .ok();
        eventually("Argo CD is at rest", || {
            let application = self.application(name);
            application["metadata"]["annotations"]["argocd.argoproj.io/refresh"].is_null()
                && application["operation"].is_null()
                && application["status"]["operationState"]["phase"] != "Running"
        });
        self.application(name)
    }

    fn outcome(&self) -> Result<(), String> {
        let mut application = Value::Null;
        eventually("the sync is over", || {
            application = self.refresh("wherewhen");
            application["status"]["operationState"]["syncResult"]["source"] == application["spec"]["source"]
        });
        let state = &application["status"]["operationState"];
        let resources = state["syncResult"]["resources"].as_array().into_iter().flatten();
        let failed = resources
            .filter(|resource| resource["hookPhase"] == "Failed")
            .map(|resource| resource["message"].to_string());
        if state["phase"] == "Succeeded" {
            Ok(())
        } else {
            Err(failed.chain([state["message"].to_string()]).collect())
        }
    }

    fn begin_removal(&self) {
        self.cluster
            .plane
            .kubectl("delete application wherewhen -n argocd --wait=false --ignore-not-found", "")
            .ok();
    }
}

impl Installer for ArgoCd {
    fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    fn apply(&self, chart: Chart, values: &Value) -> Result<(), String> {
        let mut application = from_manual(PAGE, "Application", "wherewhen");
        let source = &mut application["spec"]["source"];
        source["repoURL"] = json!(chart_address(&self.cluster));
        source["targetRevision"] = json!(version_of(chart, &self.cluster));
        source["helm"]["valuesObject"] = patched(self.cluster.values.clone(), values.clone());
        self.cluster.plane.apply(&[application]);
        self.outcome()
    }

    fn apply_again(&self, refusal: &str, _: &Value) -> Result<(), String> {
        assert_mentions(refusal, &["sync the Application again"]);
        let sync = json!({ "operation": { "sync": { "prune": true } } });
        self.cluster
            .plane
            .kubectl(&format!("patch application wherewhen -n argocd --type merge -p {sync}"), "")
            .ok();
        self.outcome()
    }

    fn reconcile(&self) {
        let last_sync = self.application("wherewhen")["status"]["operationState"].take();
        let status = self.refresh("wherewhen")["status"].take();
        assert_eq!(status["sync"]["status"], "Synced", "{}", status["resources"]);
        assert_eq!(status["operationState"], last_sync);
    }

    fn refuse_removal(&self, cause: &str) -> String {
        self.begin_removal();
        gitops::await_in_log(&self.cluster.plane, "wherewhen-finalize", cause)
    }

    fn remove(&self) {
        self.begin_removal();
        eventually("the Application is gone", || {
            self.cluster.plane.list("applications -n argocd").is_empty()
        });
    }
}

impl DeploysFromGit for ArgoCd {
    fn deploy_from(&self, repository: &Repository) {
        let source = json!({ "spec": { "source": { "repoURL": repository.url } } });
        self.cluster.plane.apply(&[patched(from_manual(PAGE, "Application", "shop"), source)]);
    }

    fn await_in_sync(&self, commit: &str) {
        eventually("the Application is Synced", || {
            let sync = self.refresh("shop")["status"]["sync"].take();
            sync["status"] == "Synced" && sync["revision"] == commit
        });
    }

    fn deployer(&self) -> &'static str {
        "application/shop -n argocd"
    }

    fn await_fetched(&self, commit: &str) {
        eventually("Argo CD has seen the commit", || {
            self.refresh("shop")["status"]["sync"]["revision"] == commit
        });
    }
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn a_commit_waits_for_the_end_of_a_freeze_or_for_an_unfreeze() {
    gitops::a_commit_waits_for_the_end_of_a_freeze_or_for_an_unfreeze(&ArgoCd::start());
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn settings_change_in_a_window_and_verify_stays_on() {
    any_installer::settings_change_in_a_window_and_verify_stays_on(&ArgoCd::start());
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn the_second_release_is_upgraded_in_a_window() {
    any_installer::the_second_release_is_upgraded_in_a_window(&ArgoCd::start());
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn whatever_is_removed_at_night_everything_comes_back() {
    any_installer::whatever_is_removed_at_night_everything_comes_back(&ArgoCd::start());
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn each_refusal_says_how_to_go_on_and_that_way_works() {
    any_installer::each_refusal_says_how_to_go_on_and_that_way_works(&ArgoCd::start());
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn a_workload_sleeps_and_wakes_and_stays_in_sync() {
    gitops::a_workload_sleeps_and_wakes_and_stays_in_sync(&ArgoCd::start());
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn deleting_only_the_application_leaves_the_policies_in_force() {
    let argo = ArgoCd::start();
    let plane = &argo.cluster.plane;
    argo.apply(Chart::Current, &yaml("policies: {affinity-merger: {enabled: true}}")).unwrap();
    let finalizers = argo.application("wherewhen")["metadata"]["finalizers"].take();
    let mut finalizers = finalizers.as_array().unwrap().clone();
    finalizers.retain(|name| name != "resources-finalizer.argocd.argoproj.io");
    let patch = json!({ "metadata": { "finalizers": finalizers } });
    plane.kubectl(&format!("patch application wherewhen -n argocd --type merge -p {patch}"), "").ok();

    argo.remove();
    eventually("the hooks' Jobs are gone", || plane.list("jobs -n wherewhen").is_empty());
    assert_eq!(argo.cluster.webhooks(), ["Mutating 30-affinity-merger"]);
}

#[test]
#[ignore = "needs Argo CD: make interop"]
fn with_the_manuals_override_a_sleeping_scaled_object_is_healthy() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("cm.yaml"), from_manual(PAGE, "ConfigMap", "argocd-cm").to_string())
        .unwrap();
    let table = [
        (
            "{@/scaling-baseline: '{}'}",
            "[{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]",
            "Healthy",
        ),
        ("{}", "[{type: Ready, status: 'True'}, {type: Paused, status: 'True'}]", "Suspended"),
        ("{}", "[{type: Ready, status: 'True'}]", "Healthy"),
        ("{@/scaling-baseline: '{}'}", "[{type: Ready, status: 'False'}]", "Degraded"),
        ("{}", "[]", "Progressing"),
    ];
    for (annotations, conditions, health) in table {
        let state = yaml(&format!(
            "{{metadata: {{annotations: {annotations}}}, status: {{conditions: {conditions}}}}}"
        ));
        let scaled = patched(object("keda.sh/v1alpha1", "ScaledObject", "shop", "web", json!({})), state);
        std::fs::write(folder.path().join("object.yaml"), scaled.to_string()).unwrap();
        let mut cli = command("argocd-repo-server");
        cli.env("ARGOCD_BINARY_NAME", "argocd").current_dir(&folder);
        cli.args("admin settings resource-overrides health object.yaml --argocd-cm-path cm.yaml".split(' '));
        assert_mentions(&run(&mut cli, "").ok(), &[format!("STATUS: {health}")]);
    }
}
