//! A policy with records of its own, which the waker and the CLI know only by being linked with it.

use serde_json::json;
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Recipe};
use wherewhen_tests::process::{Daemon, command, eventually, free_port, run};
use wherewhen_tests::{annotation, assert_mentions, built_program, yaml};

#[test]
#[ignore = "needs a control plane: make e2e"]
fn the_sample_policy_is_woken_and_appears_in_status() {
    let plane = ControlPlane::start();
    plane.apply(&[schemaless_crd("example.com/v1", "Pool")]);
    plane.wait_for_crds();
    // It is older than the policy, so only the waker can bring it to that.
    plane.apply(&[object("example.com/v1", "Pool", "default", "web", json!({ "size": 2 }))]);
    let mut policy = yaml(
        "{apiVersion: policies.kubewarden.io/v1, kind: ClusterAdmissionPolicy, metadata: {name: sizer}, spec: {
           module: 'registry://registry.invalid/test/sizer:v1', mutating: true,
           rules: [{apiGroups: [example.com], apiVersions: [v1], resources: [pools], operations: [CREATE, UPDATE]}]}}",
    );
    let mut release = Recipe::serve(plane, Vec::new());
    let rule = json!({ "name": "peak", "size": 9, "locks": true, "schedule": window(in_seconds(20), in_seconds(45)) });
    policy["spec"]["settings"] = json!({ "rules": [rule] });
    release.add_policies(vec![policy]);

    let plane = &release.plane;
    let with_sample = |program: &str, arguments: &str| {
        let mut command = command(built_program(&format!("{program}-with-sample")));
        command.env("KUBECONFIG", plane.file("admin.kubeconfig")).args(arguments.split(' '));
        command
    };
    let flags = format!("--resource=pools.example.com --policy=sizer --listen=127.0.0.1:{}", free_port());
    let _waker = Daemon::start(&mut with_sample("waker", &flags), &plane.file("waker.log"));

    plane.reaches("pool web", "/spec/size", 9);
    let pool = plane.get("pool web");
    assert_eq!(["size-rules", "scaling-rules"].map(|key| annotation(&pool, key)), [Some("peak"), None]);
    let status = run(&mut with_sample("cli", "status"), "").ok();
    assert_mentions(&status, &["Pool/web", "held", "peak", "size 9 (owner: 2)"]);
    let resize = plane.kubectl(r#"patch pool web --type merge -p {"spec":{"size":3}}"#, "").failed();
    assert_mentions(&resize, &[r#"spec.size is locked by rule "peak""#]);

    plane.reaches("pool web", "/spec/size", 2);
    assert!(plane.get("pool web")["metadata"]["annotations"].get("wherewhen.policy/size-baseline").is_none());
    eventually("both changes have their Event", || {
        let events = plane.kubectl("get events --field-selector involvedObject.name=web", "").ok();
        ["sizer set size from 2 to 9", "sizer set size from 9 back to its owner's 2"]
            .iter()
            .all(|note| events.contains(note))
    });
}
