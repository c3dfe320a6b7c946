use std::process::Command;

use serde_json::Value;
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::name_of;
use wherewhen_tests::process::{Daemon, command, require_own_network};

/// A control plane with the real CRDs of these names, from the folder that `CRDS` names.
pub fn with_crds(plane: ControlPlane, names: &[&str]) -> ControlPlane {
    add_crds(&plane, names);
    plane
}

pub fn add_crds(plane: &ControlPlane, names: &[&str]) {
    let folder = std::env::var("CRDS").expect("set CRDS to a folder that holds the other projects' CRDs");
    let documents = wherewhen::documents::load(&[wherewhen_tests::root().join(&folder)]).unwrap();
    let is_crd = |object: &&Value| object["kind"] == "CustomResourceDefinition";
    for name in names {
        let crd = documents
            .iter()
            .map(|document| &document.object)
            .filter(is_crd)
            .find(|crd| name_of(crd) == *name);
        plane.kubectl("create -f -", crd.unwrap_or_else(|| panic!("{folder} has no CRD {name}"))).ok();
    }
    plane.wait_for_crds();
}

/// Another project's controller, as the administrator, in the control plane's folder.
pub fn controller(
    plane: &ControlPlane,
    program: &str,
    configure: impl FnOnce(&mut Command) -> &mut Command,
) -> Daemon {
    require_own_network();
    let mut command = command(program);
    command.current_dir(plane.file("")).env("KUBECONFIG", plane.file("admin.kubeconfig"));
    Daemon::start(configure(&mut command), &plane.file(&format!("{program}.log")))
}

/// How many requests with this verb the API server has had for the resource itself, whether or not they changed it.
pub fn requests(plane: &ControlPlane, verb: &str, resource: &str) -> u64 {
    let labels = [
        format!("verb=\"{verb}\""),
        format!("resource=\"{resource}\""),
        "subresource=\"\"".into(),
        "dry_run=\"\"".into(),
    ];
    let metrics = plane.kubectl("get --raw /metrics", "").ok();
    let counters = metrics.lines().filter(|line| line.starts_with("apiserver_request_total"));
    let counted = counters.filter(|line| labels.iter().all(|label| line.contains(label)));
    counted.map(|line| line.rsplit(' ').next().unwrap().parse::<u64>().unwrap()).sum()
}
