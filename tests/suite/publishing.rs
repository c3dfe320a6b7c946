//! `make push` and `make sign`, against a real registry on loopback.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};
use wherewhen_host::Module;
use wherewhen_tests::chart::of_kind;
use wherewhen_tests::policy::{cluster, decode, module_path, payload, request};
use wherewhen_tests::process::{Daemon, command, free_port, run};
use wherewhen_tests::workloads::{Source, Workload};
use wherewhen_tests::{GATE, POLICIES, assert_mentions, built_program, objects_in, yaml};

const VERSION: &str = env!("CARGO_PKG_VERSION");

struct Publisher<'a> {
    folder: &'a Path,
    registry: String,
}

impl Publisher<'_> {
    /// With the variables that the Makefile exports, and a home of its own.
    fn command(&self, line: &str) -> Command {
        let mut words = line
            .split(' ')
            .map(|word| word.replace("$R", &self.registry).replace("$T", self.folder.to_str().unwrap()));
        let mut command = command(words.next().unwrap());
        command
            .args(words)
            .env("REGISTRY", &self.registry)
            .env("VERSION", VERSION)
            .env("POLICIES", POLICIES.join(" "));
        command
            .env("HOME", self.folder)
            .env("COSIGN_PASSWORD", "")
            .env("COSIGN_KEY", self.folder.join("ours.key"));
        command
    }

    #[track_caller]
    fn ok(&self, line: &str) -> String {
        run(&mut self.command(line), "").ok()
    }

    fn json(&self, line: &str) -> Value {
        serde_json::from_str(&self.ok(line)).unwrap()
    }
}

/// Starts a registry, and publishes to it.
fn push(folder: &Path, port: u16) -> (Daemon, Publisher<'_>) {
    let registry = wherewhen_tests::registry::start(folder, port);
    let publisher = Publisher { folder, registry: format!("127.0.0.1:{port}/team") };

    publisher.ok("cp -R dist $T/dist");
    publisher
        .ok(&format!("{} rancher --registry $R $T/dist/rancher", built_program("wherewhen-dist").display()));
    // Any file serves to check the image's shape, and a release build of the waker takes minutes.
    publisher.ok("tools/scripts/push.sh $T/dist LICENSE Makefile");
    (registry, publisher)
}

#[test]
fn what_is_pushed_can_be_verified_pulled_and_run() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let at = |name: &str| folder.path().join(name);
    let (_registry, publisher) = push(folder.path(), port);
    for key in ["ours", "theirs"] {
        publisher.ok(&format!("cosign generate-key-pair --output-key-prefix $T/{key}"));
    }
    publisher.ok("tools/scripts/sign.sh $T/dist");
    let verify = |key: &str, artifact: &str| {
        run(
            &mut publisher
                .command(&format!("cosign verify --insecure-ignore-tlog --key $T/{key}.pub $R/{artifact}")),
            "",
        )
    };
    verify("ours", &format!("charts/wherewhen:{VERSION}")).ok();
    verify("ours", &format!("waker:v{VERSION}")).ok();
    verify("theirs", &format!("waker:v{VERSION}")).failed();

    for policy in POLICIES {
        let artifact = format!("{policy}:v{VERSION}");
        verify("ours", &artifact).ok();
        let manifest = publisher.json(&format!("oras manifest fetch --plain-http $R/{artifact}"));
        assert_eq!(manifest["config"]["mediaType"], "application/vnd.wasm.config.v1+json");
        assert_eq!(
            (&manifest["layers"][0]["mediaType"], &manifest["layers"][1]),
            (&json!("application/vnd.wasm.content.layer.v1+wasm"), &Value::Null)
        );
        assert_eq!(
            (
                &manifest["annotations"]["io.kubewarden.policy.title"],
                &manifest["annotations"]["io.kubewarden.policy.usage"]
            ),
            (&json!(policy), &Value::Null)
        );

        publisher.ok(&format!("oras pull --plain-http --output $T/pulled $R/{artifact}"));
        let pulled = at(&format!("pulled/{policy}.wasm"));
        assert!(std::fs::read(&pulled).unwrap() == std::fs::read(module_path(policy)).unwrap());
        let workload = Workload::new(policy, 0, 2, Source::Inline);
        let answer = Module::load(&pulled)
            .unwrap()
            .call("validate", &payload(&workload.settings, &request(&workload.object, None)), cluster(&[]))
            .unwrap();
        let answer = decode(&answer);
        assert!(
            if policy == GATE { !answer.accepted } else { answer.mutated_object.is_some() },
            "{answer:?}"
        );
    }
    publisher.ok("cp dist/SHA256SUMS dist/sbom.cdx.json $T/pulled");
    run(publisher.command("sha256sum --check SHA256SUMS").current_dir(at("pulled")), "").ok();

    let layers = ["amd64", "arm64"].map(|architecture| {
        let mut image =
            publisher.json(&format!("crane config --platform linux/{architecture} $R/waker:v{VERSION}"));
        assert_eq!(
            json!([image["architecture"], image["config"]["User"], image["config"]["Entrypoint"]]),
            json!([architecture, "65532:65532", ["/wherewhen-waker"]])
        );
        image["rootfs"].take()
    });
    assert_ne!(layers[0], layers[1]);
    publisher.ok(&format!(
        "helm pull --plain-http --destination $T --version {VERSION} oci://$R/charts/wherewhen"
    ));
    let rendered = objects_in(
        &publisher
            .ok(&format!("helm template $T/wherewhen-{VERSION}.tgz --values examples/chart-values.yaml")),
    );
    assert_eq!(
        of_kind(&rendered, "ClusterAdmissionPolicy").next().unwrap()["spec"]["module"],
        format!("registry://{}/target-selector:v{VERSION}", publisher.registry)
    );
}

#[test]
#[ignore = "needs kwctl: make test runs it if that is on PATH"]
fn kwctl_runs_what_is_pushed() {
    let (folder, port) = (tempfile::tempdir().unwrap(), free_port());
    let at = |name: &str| folder.path().join(name);
    let (_registry, publisher) = push(folder.path(), port);
    std::fs::write(
        at("sources.yml"),
        json!({ "insecure_sources": [format!("127.0.0.1:{port}")] }).to_string(),
    )
    .unwrap();
    std::fs::copy(wherewhen_tests::root().join("examples/request.json"), at("request.json")).unwrap();
    assert_mentions(&publisher.ok("kwctl run --sources-path $T/sources.yml --request-path $T/request.json $T/dist/examples/node-pools/policy.yaml"), &["JSONPatch"]);
}

#[test]
fn pushing_needs_a_real_registry() {
    for registry in ["", "registry.invalid/wherewhen", "https://example.com/team", "example.com/a|b"] {
        assert_mentions(
            &run(command("tools/scripts/push.sh").arg("--check").env("REGISTRY", registry), "").failed(),
            &["make push REGISTRY="],
        );
    }
}

#[test]
fn each_policy_has_a_chart_for_rancher() {
    let folder = tempfile::tempdir().unwrap();
    let (_registry, publisher) = push(folder.path(), free_port());
    for known in wherewhen_linked::ALL {
        let name = known.linked.name;
        let chart = yaml(
            &publisher
                .ok(&format!("helm show chart --plain-http --version {VERSION} oci://$R/rancher/{name}")),
        );
        let note = |key: &str| chart["annotations"][key].as_str().unwrap();
        assert_eq!(note("catalog.cattle.io/type"), "kubewarden-policy");
        let module = format!(
            "{}/{}:{}",
            note("kubewarden/registry"),
            note("kubewarden/repository"),
            note("kubewarden/tag")
        );
        publisher.ok(&format!("oras manifest fetch --plain-http {module}"));
        assert_eq!(
            chart["description"].as_str().unwrap().contains("needs wherewhen's waker"),
            known.is_timed(),
            "{name}"
        );
    }
}

#[test]
fn the_krew_manifest_names_each_archive_with_its_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let krew = |source: &str| {
        run(
            command(built_program("wherewhen-dist"))
                .args(["--source-url", source, "krew"])
                .arg(folder.path()),
            "",
        )
    };
    assert_mentions(&krew("https://git.example.com/wherewhen").failed(), &["OS-ARCH.tar.gz"]);
    for system in ["linux-arm64", "windows-amd64"] {
        std::fs::write(folder.path().join(format!("wherewhen-v{VERSION}-{system}.tar.gz")), system).unwrap();
    }
    assert_mentions(&krew("").failed(), &["SOURCE_URL"]);
    krew("https://git.example.com/wherewhen").ok();

    run(command("sha256sum").args(["--check", "SHA256SUMS-cli"]).current_dir(&folder), "").ok();
    let read = |file: &str| std::fs::read_to_string(folder.path().join(file)).unwrap();
    let windows = yaml(&read("krew-wherewhen.yaml"))["spec"]["platforms"][1].take();
    let file = format!("wherewhen-v{VERSION}-windows-amd64.tar.gz");
    assert_mentions(&read("SHA256SUMS-cli"), &[format!("{}  {file}", windows["sha256"].as_str().unwrap())]);
    assert_eq!(
        windows["uri"],
        format!("https://git.example.com/wherewhen/releases/download/v{VERSION}/{file}")
    );
    assert_eq!(
        json!([windows["bin"], windows["selector"]["matchLabels"]]),
        yaml("[wherewhen.exe, {os: windows, arch: amd64}]")
    );
}
