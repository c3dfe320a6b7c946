//! What the tests of Argo CD and of Flux share: their sources on loopback, and a workload that they deploy.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Value, json};
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::lifecycle::{Chart, Cluster, Installer, SECOND_RELEASE, Traffic};
use wherewhen_tests::process::{Repeating, command, eventually, run};
use wherewhen_tests::{assert_mentions, objects_in, yaml, yaml_blocks};

/// The manifests on a page of the manual, which are so tested as they are pasted.
pub fn from_manual(page: &str, kind: &str, name: &str) -> Value {
    let blocks = yaml_blocks(page);
    let manifests = blocks.iter().filter(|block| block.starts_with("apiVersion"));
    let mut objects = manifests.flat_map(|block| objects_in(block));
    objects.find(|object| object["kind"] == kind && name_of(object) == name).unwrap()
}

pub fn chart_address(cluster: &Cluster) -> String {
    format!("oci://{}/charts/wherewhen", cluster.values["registry"].as_str().unwrap())
}

/// The version under which the cluster's registry has the chart.
pub fn version_of(chart: Chart, cluster: &Cluster) -> &'static str {
    if chart == Chart::Current {
        return env!("CARGO_PKG_VERSION");
    }
    let helm = |arguments: &str| {
        run(command("helm").current_dir(cluster.plane.file("")).args(arguments.split(' ')), "").ok()
    };
    run(command("tar").args(["-xf", SECOND_RELEASE, "-C"]).arg(cluster.plane.file("")), "").ok();
    helm("package wherewhen --version 0.0.2");
    helm(&format!(
        "push --plain-http wherewhen-0.0.2.tgz {}",
        chart_address(cluster).trim_end_matches("/wherewhen")
    ));
    "0.0.2"
}

/// The last line of a Job's log that has this in it.
pub fn await_in_log(plane: &ControlPlane, job: &str, fragment: &str) -> String {
    let mut found = None;
    eventually(&format!("the Job {job} logs {fragment}"), || {
        let log = plane.kubectl(&format!("logs job/{job} -n wherewhen --pod-running-timeout=1s"), "").out;
        found = log.lines().rfind(|line| line.contains(fragment)).map(str::to_owned);
        found.is_some()
    });
    found.unwrap()
}

/// A Git repository with the folder `shop`, served over HTTP.
pub struct Repository {
    _server: Repeating,
    folder: PathBuf,
    pub url: String,
}

impl Repository {
    pub fn start(plane: &ControlPlane) -> Self {
        let folder = plane.file("git");
        std::fs::create_dir_all(folder.join("shop")).unwrap();
        git(&folder, "init --initial-branch=main", b"");
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        listener.set_nonblocking(true).unwrap();
        let url = format!("http://{}/apps.git", listener.local_addr().unwrap());
        let served = folder.clone();
        let server = Repeating::start(Duration::from_millis(20), move || {
            if let Ok((socket, _)) = listener.accept() {
                serve(socket, &served);
            }
        });
        Self { _server: server, folder, url }
    }

    /// Gives the commit's id.
    pub fn commit(&self, object: &Value) -> String {
        std::fs::write(self.folder.join("shop/workload.yaml"), object.to_string()).unwrap();
        git(&self.folder, "add .", b"");
        git(&self.folder, "-c user.name=test -c user.email=test@example.com commit -m change", b"");
        String::from_utf8(git(&self.folder, "rev-parse HEAD", b"")).unwrap().trim().to_owned()
    }
}

fn git(folder: &Path, arguments: &str, input: &[u8]) -> Vec<u8> {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(input).unwrap();
    let output = command("git")
        .current_dir(folder)
        .args(arguments.split(' '))
        .stdin(file.reopen().unwrap())
        .output()
        .unwrap();
    assert!(output.status.success(), "git {arguments}: {}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

/// One request of Git's smart protocol.
fn serve(socket: TcpStream, folder: &Path) {
    let mut reader = BufReader::new(socket);
    let head: Vec<_> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let (kind, body) = match head.iter().find_map(|line| line.strip_prefix("Content-Length: ")) {
        Some(length) => {
            let mut request = vec![0; length.parse().unwrap()];
            reader.read_exact(&mut request).unwrap();
            ("result", git(folder, "upload-pack --stateless-rpc .", &request))
        }
        None => {
            let references = git(folder, "upload-pack --stateless-rpc --advertise-refs .", b"");
            ("advertisement", [b"001e# service=git-upload-pack\n0000", &references[..]].concat())
        }
    };
    let head = format!(
        "HTTP/1.1 200 OK\r\nContent-Type: application/x-git-upload-pack-{kind}\r\nConnection: close\r\n\r\n"
    );
    let _ = reader.get_mut().write_all(&[head.as_bytes(), &body].concat());
}

pub trait DeploysFromGit: Installer {
    /// Has the tool keep the folder `shop` applied, and undo any drift.
    fn deploy_from(&self, repository: &Repository);

    /// Has it look at the repository and the cluster, and waits until it says that this commit is applied.
    fn await_in_sync(&self, commit: &str);

    /// The object by which it deploys, as `KIND/NAME -n NAMESPACE`.
    fn deployer(&self) -> &'static str;

    /// Has it look at the repository, and waits until it has seen this commit.
    fn await_fetched(&self, commit: &str);
}

pub fn a_workload_sleeps_and_wakes_and_stays_in_sync(tool: &impl DeploysFromGit) {
    let plane = &tool.cluster().plane;
    let values = yaml(
        "policies: {scheduled-scaler: {enabled: true, settings: {
          rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}, allowLowering: true, maximum: {replicas: 9}}}}",
    );
    tool.apply(Chart::Current, &values).unwrap();
    plane.apply(&[namespace("shop")]);
    let traffic = Traffic::start(plane);
    let repository = Repository::start(plane);
    let commit_replicas = |count: u32| {
        repository
            .commit(&patched(workload("Deployment", "shop", "api"), json!({ "spec": { "replicas": count } })))
    };
    let has_replicas = |count: u32| plane.reaches("deployment api -n shop", "/spec/replicas", count);
    let sleep_for = |seconds: i64| {
        let spec = json!({ "schedule": window(in_seconds(-60), in_seconds(seconds)), "selector": {}, "strategy": { "sleep": {} } });
        plane.apply(&[rule("ScheduledScaling", "shop", "night", spec)]);
    };
    let stays_in_sync = |commit: &str| {
        tool.await_in_sync(commit);
        let writes = || {
            crate::support::requests(plane, "PATCH", "deployments")
                + crate::support::requests(plane, "APPLY", "deployments")
        };
        let before = writes();
        (0..3).for_each(|_| tool.await_in_sync(commit));
        assert_eq!(writes(), before, "something is fighting over the Deployment");
    };

    let commit = commit_replicas(3);
    tool.deploy_from(&repository);
    has_replicas(3);
    sleep_for(3600);
    has_replicas(0);
    stays_in_sync(&commit);

    let commit = commit_replicas(4);
    stays_in_sync(&commit);
    has_replicas(0);
    plane.wherewhen("admin.kubeconfig", "suspend deployment/api -n shop --for 1h").ok();
    stays_in_sync(&commit);
    has_replicas(4);
    plane.wherewhen("admin.kubeconfig", "resume deployment/api -n shop").ok();
    has_replicas(0);

    sleep_for(20);
    has_replicas(4);
    stays_in_sync(&commit);
    traffic.assert_pools("all of it", &[None]);
}

/// The manual's recipe, with its calendar moved to now.
pub fn a_commit_waits_for_the_end_of_a_freeze_or_for_an_unfreeze(tool: &impl DeploysFromGit) {
    let plane = &tool.cluster().plane;
    let repository = Repository::start(plane);
    let commit_image = |image: &str| {
        let mut deployment = workload("Deployment", "shop", "api");
        deployment["spec"]["template"]["spec"]["containers"][0]["image"] = image.into();
        let commit = repository.commit(&deployment);
        (commit, deployment)
    };
    let image = "/spec/template/spec/containers/0/image";
    let is_not_deployed = |new: &str, present: &str| {
        let (commit, deployment) = commit_image(new);
        tool.await_fetched(&commit);
        assert_mentions(&plane.kubectl("apply -f -", deployment).failed(), &["black-friday"]);
        sleep_until(in_seconds(5));
        assert_eq!(plane.get("deployment api -n shop").pointer(image).unwrap(), present);
    };
    let is_stopped = |wanted: bool| {
        eventually("the waker has followed the rule", || {
            wherewhen_tests::annotation(&plane.get(tool.deployer()), "fields-baseline").is_some() == wanted
        });
    };
    plane.apply(&[namespace("shop")]);
    let (first, _) = commit_image("app:1");
    tool.deploy_from(&repository);
    tool.await_in_sync(&first);

    let mut values = yaml(&yaml_blocks("docs/guides/freeze.md")[1]);
    values["policies"]["change-freeze"]["settings"]["unfreeze"]["groups"] = json!(["system:masters"]);
    let start = in_seconds(-60);
    let mut freeze_until = |end: i64| {
        values["calendars"][0]["windows"] = json!([window(start, end)]);
        tool.apply(Chart::Current, &values).unwrap();
    };
    freeze_until(in_seconds(3600));
    is_stopped(true);
    is_not_deployed("app:2", "app:1");

    plane.wherewhen("admin.kubeconfig", "unfreeze -n shop --for 1h --reason incident").ok();
    plane.wherewhen("admin.kubeconfig", &format!("suspend {} --for 45m", tool.deployer())).ok();
    plane.reaches("deployment api -n shop", image, "app:2");
    tool.await_in_sync(&commit_image("app:fix").0);

    plane.wherewhen("admin.kubeconfig", &format!("resume {}", tool.deployer())).ok();
    plane.kubectl("annotate namespace shop wherewhen.policy/unfreeze-until-", "").ok();
    // The policy server caches the Namespace for that long.
    sleep_until(in_seconds(6));
    is_not_deployed("app:3", "app:fix");
    let end = in_seconds(100);
    freeze_until(end);
    sleep_until(end);
    is_stopped(false);
    plane.reaches("deployment api -n shop", image, "app:3");
    let refusals = plane.kubectl("get events -A -o json", "").ok();
    assert!(!refusals.contains("the freeze"), "the tool has run into the freeze: {refusals}");
}
