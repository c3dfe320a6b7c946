//! Flux's source, helm and kustomize controllers, with drift correction on.

use serde_json::{Value, json};
use wherewhen_tests::control_plane::objects::{namespace, now, object, patched};
use wherewhen_tests::lifecycle::{Chart, Cluster, Installer, any_installer};
use wherewhen_tests::process::{Daemon, eventually, free_port};

use crate::gitops::{self, DeploysFromGit, Repository, chart_address, from_manual, version_of};
use crate::support::{add_crds, controller};

const PAGE: &str = "docs/guides/flux.md";
const RELEASE: &str = "helmrelease wherewhen -n wherewhen";

struct Flux {
    _programs: [Daemon; 3],
    cluster: Cluster,
}

fn condition<'v>(object: &'v Value, kind: &str) -> &'v Value {
    let mut conditions = object["status"]["conditions"].as_array().into_iter().flatten();
    conditions.find(|condition| condition["type"] == kind).unwrap_or(&Value::Null)
}

impl Flux {
    fn start() -> Self {
        let cluster = Cluster::with_real_kubewarden();
        let plane = &cluster.plane;
        let sources = [
            "buckets",
            "externalartifacts",
            "gitrepositories",
            "helmcharts",
            "helmrepositories",
            "ocirepositories",
        ];
        let sources = sources.map(|plural| format!("{plural}.source.toolkit.fluxcd.io"));
        add_crds(plane, &sources.each_ref().map(String::as_str));
        add_crds(
            plane,
            &["helmreleases.helm.toolkit.fluxcd.io", "kustomizations.kustomize.toolkit.fluxcd.io"],
        );

        let start = |program: &str, flags: &[String]| {
            controller(plane, program, |flux| {
                flux.env("TMPDIR", plane.file("")).args(["--metrics-addr=0", "--health-addr=0"]).args(flags)
            })
        };
        let port = free_port();
        std::fs::create_dir(plane.file("artifacts")).unwrap();
        let storage = [
            format!("--storage-path={}", plane.file("artifacts").display()),
            format!("--storage-addr=127.0.0.1:{port}"),
            format!("--storage-adv-addr=127.0.0.1:{port}"),
        ];
        let source = start("source-controller", &storage).listening_on(port);
        Self {
            _programs: [start("helm-controller", &[]), start("kustomize-controller", &[]), source],
            cluster,
        }
    }

    fn revision(&self) -> u64 {
        self.cluster.plane.get(RELEASE)["status"]["history"][0]["version"].as_u64().unwrap_or_default()
    }

    /// Of the first revision that comes after this one.
    fn outcome_after(&self, revision: u64) -> Result<(), String> {
        let plane = &self.cluster.plane;
        let mut ready = Value::Null;
        eventually("Flux has made a revision", || {
            let is_made = self.revision() > revision;
            ready = condition(&plane.get(RELEASE), "Ready").clone();
            is_made && ready["status"] != "Unknown"
        });
        let message = ready["message"].as_str().unwrap();
        let job = if message.contains("pre-") { "before" } else { "after" };
        match ready["status"].as_str() {
            Some("True") => Ok(()),
            _ => Err(format!(
                "{message}\n{}",
                plane.kubectl(&format!("logs job/wherewhen-{job} -n wherewhen"), "").out
            )),
        }
    }

    /// Asks for a reconcile, and gives the object once that is over.
    fn reconciled(&self, object: &str) -> Value {
        let (plane, token) = (&self.cluster.plane, now().to_string());
        plane
            .kubectl(&format!("annotate --overwrite {object} reconcile.fluxcd.io/requestedAt={token}"), "")
            .ok();
        plane.reaches(object, "/status/lastHandledReconcileAt", token);
        eventually(&format!("{object} is ready"), || {
            condition(&plane.get(object), "Ready")["status"] == "True"
        });
        plane.get(object)
    }

    fn begin_removal(&self) {
        self.cluster.plane.kubectl(&format!("delete {RELEASE} --wait=false --ignore-not-found"), "").ok();
    }
}

impl Installer for Flux {
    fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    fn apply(&self, chart: Chart, values: &Value) -> Result<(), String> {
        let revision = self.revision();
        let source = json!({ "url": chart_address(&self.cluster), "insecure": true, "ref": { "tag": version_of(chart, &self.cluster) } });
        let mut release = from_manual(PAGE, "HelmRelease", "wherewhen");
        release["spec"]["values"] = patched(self.cluster.values.clone(), values.clone());
        self.cluster.plane.apply(&[
            patched(from_manual(PAGE, "OCIRepository", "wherewhen"), json!({ "spec": source })),
            release,
        ]);
        self.outcome_after(revision)
    }

    fn apply_again(&self, refusal: &str, _: &Value) -> Result<(), String> {
        let revision = self.revision();
        self.cluster.follow(refusal, "kubectl annotate");
        self.outcome_after(revision)
    }

    fn reconcile(&self) {
        let revision = self.revision();
        self.reconciled(RELEASE);
        assert_eq!(self.revision(), revision);
        let mut drift = self.cluster.plane.list("events -n wherewhen --field-selector reason=DriftDetected");
        drift.retain(|event| event["message"].as_str().unwrap().contains(&format!("wherewhen.v{revision} ")));
        assert!(drift.is_empty(), "{}", json!(drift));
    }

    fn refuse_removal(&self, cause: &str) -> String {
        self.begin_removal();
        gitops::await_in_log(&self.cluster.plane, "wherewhen-uninstall", cause)
    }

    fn remove(&self) {
        self.begin_removal();
        eventually("the HelmRelease is gone", || {
            self.cluster.plane.list("helmreleases -n wherewhen").is_empty()
        });
    }
}

impl DeploysFromGit for Flux {
    fn deploy_from(&self, repository: &Repository) {
        let source = json!({ "interval": "10m", "url": repository.url, "ref": { "branch": "main" } });
        let applied = json!({ "interval": "10m", "prune": true, "path": "shop", "sourceRef": { "kind": "GitRepository", "name": "apps" } });
        self.cluster.plane.apply(&[
            namespace("flux-system"),
            object("source.toolkit.fluxcd.io/v1", "GitRepository", "flux-system", "apps", source),
            object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", "flux-system", "shop", applied),
        ]);
    }

    fn await_in_sync(&self, commit: &str) {
        self.reconciled("gitrepository apps -n flux-system");
        eventually("the commit is applied", || {
            let kustomization = self.reconciled("kustomization shop -n flux-system");
            kustomization["status"]["lastAppliedRevision"] == format!("main@sha1:{commit}")
        });
    }

    fn deployer(&self) -> &'static str {
        "kustomization/shop -n flux-system"
    }

    fn await_fetched(&self, commit: &str) {
        let source = self.reconciled("gitrepository apps -n flux-system");
        assert_eq!(source["status"]["artifact"]["revision"], format!("main@sha1:{commit}"));
    }
}

#[test]
#[ignore = "needs Flux: make interop"]
fn a_commit_waits_for_the_end_of_a_freeze_or_for_an_unfreeze() {
    gitops::a_commit_waits_for_the_end_of_a_freeze_or_for_an_unfreeze(&Flux::start());
}

#[test]
#[ignore = "needs Flux: make interop"]
fn settings_change_in_a_window_and_verify_stays_on() {
    any_installer::settings_change_in_a_window_and_verify_stays_on(&Flux::start());
}

#[test]
#[ignore = "needs Flux: make interop"]
fn the_second_release_is_upgraded_in_a_window() {
    any_installer::the_second_release_is_upgraded_in_a_window(&Flux::start());
}

#[test]
#[ignore = "needs Flux: make interop"]
fn whatever_is_removed_at_night_everything_comes_back() {
    any_installer::whatever_is_removed_at_night_everything_comes_back(&Flux::start());
}

#[test]
#[ignore = "needs Flux: make interop"]
fn each_refusal_says_how_to_go_on_and_that_way_works() {
    any_installer::each_refusal_says_how_to_go_on_and_that_way_works(&Flux::start());
}

#[test]
#[ignore = "needs Flux: make interop"]
fn a_workload_sleeps_and_wakes_and_stays_in_sync() {
    let flux = Flux::start();
    gitops::a_workload_sleeps_and_wakes_and_stays_in_sync(&flux);

    // Flux removes what `kubectl` has set, unless that is given another field manager.
    let plane = &flux.cluster.plane;
    for (flag, stays) in [("", false), ("--field-manager=wherewhen", true)] {
        plane.kubectl(&format!("annotate deployment api -n shop wherewhen.policy/suspend-until=2099-01-01T00:00:00Z {flag}"), "").ok();
        flux.reconciled("kustomization shop -n flux-system");
        let deployment = plane.get("deployment api -n shop");
        assert_eq!(wherewhen_tests::annotation(&deployment, "suspend-until").is_some(), stays, "{flag}");
    }
}
