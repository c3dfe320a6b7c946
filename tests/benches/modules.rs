//! Each module's time beside two baselines that get the same request and settings, and its peak
//! memory. `make bench-modules` runs it; `POLICY=name` and `OBJECT='9 KB'` narrow it.

use std::path::PathBuf;
use std::sync::mpsc;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};
use wherewhen_host::Module;
use wherewhen_tests::control_plane::ControlPlane;
use wherewhen_tests::control_plane::objects::{namespace, patched};
use wherewhen_tests::policy::{
    annotated_baseline, cluster, decode, kinds_read, module, module_path, payload, request,
};
use wherewhen_tests::policy_server::{self, Served};
use wherewhen_tests::process::{Daemon, eventually, free_port, is_on_path};
use wherewhen_tests::workloads::{Source, Workload};
use wherewhen_tests::{GATE, POLICIES};

const SIZES: [(&str, usize); 3] = [("small", 0), ("9 KB", 9_000), ("1 MB", 1_000_000)];
const COUNTS: [usize; 3] = [10, 100, 1_000];
const SOURCES: [Source; 3] = [Source::Inline, Source::InlineWithCalendar, Source::Cluster];
const PAGE: usize = 64 * 1024;

/// Sends one request, and says whether the answer changes the object.
type Contender<'a> = Box<dyn Fn() -> bool + 'a>;

/// The policy, the least that any policy could do in its place, and the typed baseline, each with its settings.
fn entrants(policy: &str, source: Source, workload: &Workload) -> [(PathBuf, Value); 3] {
    let settings = || workload.settings.clone();
    let floor = match source {
        Source::Cluster => {
            let calls = json!({ "hostCalls": host_calls(policy, workload) });
            (annotated_baseline("reading"), patched(settings(), calls))
        }
        Source::Inline | Source::InlineWithCalendar => (annotated_baseline("accept"), settings()),
    };
    [(module_path(policy), settings()), floor, (annotated_baseline("typed"), settings())]
}

fn host_calls(policy: &str, workload: &Workload) -> Map<String, Value> {
    let (sender, calls) = mpsc::channel();
    let note = move |operation: &str, request: &[u8]| {
        sender.send((operation.to_owned(), str::from_utf8(request).unwrap().into())).unwrap();
    };
    let payload = payload(&workload.settings, &request(&workload.object, None));
    module(policy).call_observed("validate", &payload, cluster(&workload.cluster), note).unwrap();
    calls.try_iter().collect()
}

fn is_wanted(variable: &str, name: &str) -> bool {
    std::env::var(variable).ok().is_none_or(|only| only == name)
}

fn counts(source: Source) -> impl Iterator<Item = usize> {
    COUNTS.into_iter().filter(move |count| source != Source::InlineWithCalendar || *count == 10)
}

fn rows(source: Source) -> impl Iterator<Item = (usize, (&'static str, usize))> {
    counts(source)
        .flat_map(|count| SIZES.map(|size| (count, size)))
        .filter(|(_, (size, _))| is_wanted("OBJECT", size))
}

fn main() {
    let is_real = is_on_path("policy-server");
    println!(
        "Served by {}.\n",
        if is_real { "policy-server, over HTTP" } else { "the embedded host: policy-server is not on PATH" }
    );
    println!(
        "| Module | Object | Rules or targets | Median ms | / floor | / typed | p99 / floor | p99 / typed | Memory MB |\n|---|---|---|---|---|---|---|---|---|"
    );
    let server = is_real.then(Server::start);
    for (policy, source) in series() {
        match &server {
            Some(server) => on_policy_server(policy, source, server),
            None => on_embedded_host(policy, source),
        }
    }
}

/// The baselines change an object, so they are no measure for the policy that refuses one.
fn series() -> impl Iterator<Item = (&'static str, Source)> {
    let wanted = POLICIES.into_iter().filter(|policy| *policy != GATE && is_wanted("POLICY", policy));
    wanted.flat_map(|policy| SOURCES.map(|source| (policy, source)))
}

fn on_embedded_host(policy: &str, source: Source) {
    for (count, size) in rows(source) {
        let workload = Workload::new(policy, size.1, count, source);
        let cluster = &cluster(&workload.cluster);
        let contenders = entrants(policy, source, &workload).map(|(path, settings)| -> Contender<'_> {
            let (module, payload) =
                (Module::load(&path).unwrap(), payload(&settings, &request(&workload.object, None)));
            // Kubewarden parses the answer too.
            Box::new(move || {
                decode(&module.call("validate", &payload, cluster.clone()).unwrap()).mutated_object.is_some()
            })
        });
        report(policy, size, count, source, &workload, &contenders);
    }
}

/// One for all rows, since it compiles every module at its start.
struct Server {
    _daemon: Daemon,
    port: u16,
    plane: ControlPlane,
}

impl Server {
    fn start() -> Self {
        let (plane, port) = (ControlPlane::start(), free_port());
        plane.kubectl("apply -f charts/wherewhen/crds", "").ok();
        plane.apply(&[
            namespace("fleet"),
            patched(namespace("team-0"), json!({ "metadata": { "labels": { "team": "0" } } })),
        ]);
        let policies: Vec<_> = series()
            .flat_map(|(policy, source)| counts(source).flat_map(move |count| served(policy, source, count)))
            .collect();
        let kubeconfig = plane.file("admin.kubeconfig");
        Self {
            _daemon: policy_server::start(&plane.file(""), port, &policies, Some(&kubeconfig), None),
            port,
            plane,
        }
    }
}

fn served_id(policy: &str, source: Source, count: usize, position: usize) -> String {
    format!("{policy}-{source:?}-{count}-{position}")
}

fn served(policy: &str, source: Source, count: usize) -> Vec<Served> {
    let workload = Workload::new(policy, 0, count, source);
    let reads = kinds_read(policy, &workload.settings);
    let each = |(position, (module, settings))| Served {
        id: served_id(policy, source, count, position),
        module,
        settings,
        reads: reads.clone(),
        mutating: true,
        is_monitoring: false,
    };
    entrants(policy, source, &workload).into_iter().enumerate().map(each).collect()
}

fn on_policy_server(policy: &str, source: Source, Server { port, plane, .. }: &Server) {
    eventually("the cluster is empty", || {
        let collections = ["api/v1/namespaces/fleet/configmaps".to_owned()].into_iter();
        let mut collections = collections.chain(
            ["scheduledscalings", "annotationschedulerules"]
                .map(|plural| format!("apis/wherewhen.policy/v1alpha1/namespaces/team-0/{plural}")),
        );
        collections.all(|path| plane.kubectl(&format!("delete --raw /{path}"), "").status == Some(0))
    });
    let agent: &ureq::Agent = &ureq::Agent::config_builder().proxy(None).build().into();

    let mut created = 0;
    for (count, size) in rows(source) {
        let workload = Workload::new(policy, size.1, count, source);
        if workload.cluster.len() > created.max(1) {
            plane.client().create_all(&workload.cluster[created..]);
            created = workload.cluster.len();
            // For the policy server's watch to catch up.
            std::thread::sleep(Duration::from_secs(2));
        }
        let review = &json!({ "apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request(&workload.object, None) }).to_string();
        let contenders = [0, 1, 2].map(|position| -> Contender<'_> {
            let url =
                format!("http://127.0.0.1:{port}/validate/{}", served_id(policy, source, count, position));
            Box::new(move || {
                let answer = agent
                    .post(&url)
                    .content_type("application/json")
                    .send(review)
                    .unwrap()
                    .body_mut()
                    .read_to_string()
                    .unwrap();
                assert!(answer.contains(r#""allowed":true"#), "{answer}");
                answer.contains("JSONPatch")
            })
        });
        report(policy, size, count, source, &workload, &contenders);
    }
}

fn report(
    policy: &str,
    (size, bytes): (&str, usize),
    count: usize,
    source: Source,
    workload: &Workload,
    contenders: &[Contender<'_>; 3],
) {
    assert_eq!(
        contenders.each_ref().map(|send| send()),
        [true, false, true],
        "all but the first baseline must change the object"
    );
    let rounds = if bytes > 100_000 {
        12
    } else if count > 100 {
        120
    } else {
        420
    };
    let mut times = [const { Vec::new() }; 3];
    // Each order in turn, so that no contender always follows the same other.
    for order in
        [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]].into_iter().cycle().take(rounds)
    {
        for position in order {
            let begun = Instant::now();
            contenders[position]();
            times[position].push(begun.elapsed().as_secs_f64());
        }
    }
    times.iter_mut().for_each(|times| times.sort_by(f64::total_cmp));
    let [median, p99] =
        [50, 99].map(|percent| times.each_ref().map(|times| times[times.len() * percent / 100]));
    println!(
        "| {policy} | {size} | {count} {} | {:.2} | {:.2} | {:.2} | {:.2} | {:.2} | {:.1} |",
        match source {
            Source::Inline => "inline",
            Source::InlineWithCalendar => "inline, with a calendar",
            Source::Cluster => "read",
        },
        median[0] * 1e3,
        median[0] / median[1],
        median[0] / median[2],
        p99[0] / p99[1],
        p99[0] / p99[2],
        peak_memory(policy, workload) as f64 / 1e6,
    );
}

/// The smallest cap under which the module answers.
fn peak_memory(policy: &str, workload: &Workload) -> usize {
    let (payload, cluster) =
        (payload(&workload.settings, &request(&workload.object, None)), cluster(&workload.cluster));
    let caps: Vec<_> = (1..=512).map(|pages| pages * PAGE).collect();
    caps[caps.partition_point(|cap| {
        module(policy).with_memory_cap(*cap).unwrap().call("validate", &payload, cluster.clone()).is_err()
    })]
}
