//! The savings metrics, the manual's queries and the chart's alerts, on a real Prometheus.

use serde_json::{Value, json};
use wherewhen_tests::chart::{self, NAMESPACE, of_kind};
use wherewhen_tests::control_plane::objects::*;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::{Daemon, command, eventually, free_port};
use wherewhen_tests::{root, yaml};

use crate::support::with_waker;

const GIB: f64 = (1_u64 << 30) as f64;

struct Prometheus {
    port: u16,
    _server: Daemon,
}

impl Prometheus {
    /// With the configuration that the Prometheus Operator would make of the chart's objects, but faster.
    fn start(release: &Release, rendered: &[Value]) -> Self {
        let only = |kind| of_kind(rendered, kind).next().unwrap();
        let file = |name| release.plane.file(name);
        let config = json!({
            "global": { "scrape_interval": "2s", "evaluation_interval": "1s" },
            "rule_files": [file("alerts.yml")],
            "scrape_configs": [{
                "job_name": name_of(only("Service")),
                "honor_labels": only("ServiceMonitor")["spec"]["endpoints"][0]["honorLabels"],
                "static_configs": [{ "targets": [release.waker_address()], "labels": { "namespace": NAMESPACE } }],
            }],
        });
        std::fs::write(file("alerts.yml"), only("PrometheusRule")["spec"].to_string()).unwrap();
        std::fs::write(file("prometheus.yml"), config.to_string()).unwrap();
        let port = free_port();
        let mut server = command("prometheus");
        server.arg(format!("--web.listen-address=127.0.0.1:{port}"));
        server.arg("--config.file").arg(file("prometheus.yml"));
        server.arg("--storage.tsdb.path").arg(file("prometheus"));
        Self { port, _server: Daemon::start(&mut server, &file("prometheus.log")).listening_on(port) }
    }

    /// `null` while it starts.
    fn ask(&self, path: &str, parameters: &[(&str, &str)]) -> Value {
        let request = ureq::get(format!("http://127.0.0.1:{}/api/v1/{path}", self.port));
        let answer = request.query_pairs(parameters.iter().copied()).config().proxy(None).build().call();
        let text = answer.and_then(|mut answer| answer.body_mut().read_to_string()).unwrap_or_default();
        serde_json::from_str::<Value>(&text).unwrap_or_default()["data"].take()
    }

    fn query(&self, query: &str, at: i64) -> Vec<Value> {
        let data = self.ask("query", &[("query", query), ("time", &at.to_string())]);
        data["result"].as_array().cloned().unwrap_or_default()
    }

    fn alerts(&self) -> Vec<Value> {
        self.ask("rules", &[])["groups"][0]["rules"].as_array().cloned().unwrap_or_default()
    }

    fn is_firing(&self, name: &str) -> bool {
        self.alerts().iter().any(|alert| alert["name"] == name && alert["state"] == "firing")
    }
}

/// `dev` sleeps and `shop` is floored, for longer than the test and the forecast last.
fn values() -> Value {
    let mut values = yaml(
        "waker: {objectMemory: 1}
policies:
  scheduled-scaler:
    enabled: true
    settings:
      rules:
        - {name: nights, namespaces: [dev], strategy: {sleep: {}}}
        - {name: sale, namespaces: [shop], targetRefs: {kind: HorizontalPodAutoscaler, name: web}, strategy: {static: {minimumMinReplicas: 20}}}
        - {name: larger, namespaces: [shop], targetRefs: {kind: Deployment, name: cart}, strategy: {static: {minimumMinReplicas: 4, minAllocatedResources: {cpu: 1}}}}
        - {name: smaller, namespaces: [shop], targetRefs: {kind: Deployment, name: batch}, strategy: {ceiling: {replicas: 1}}}",
    );
    for rule in values["policies"]["scheduled-scaler"]["settings"]["rules"].as_array_mut().unwrap() {
        rule["schedule"] = window(in_seconds(-60), in_seconds(2 * 86_400));
    }
    values
}

/// Each pod requests 250m and 1Gi.
fn sized(kind: &str, namespace: &str, name: &str, replicas: u32) -> Value {
    let mut sized = patched(workload(kind, namespace, name), json!({ "spec": { "replicas": replicas } }));
    sized["spec"]["template"]["spec"]["containers"][0]["resources"]["requests"]["cpu"] = "250m".into();
    sized
}

/// Cores and GiB, on the side `held_back` or `added`.
fn exported(release: &Release, side: &str, namespace: &str) -> Option<[f64; 2]> {
    let metrics = release.waker_metrics();
    let gauge = |unit: &str| {
        let series = format!("wherewhen_waker_{side}_{unit}{{namespace=\"{namespace}\"}} ");
        metrics.lines().find_map(|line| line.strip_prefix(&series)?.parse::<f64>().ok())
    };
    Some([gauge("cpu_cores")?, gauge("memory_bytes")? / GIB])
}

/// Namespace, side, cores and GiB.
const EXPECTED: [(&str, &str, [f64; 2]); 4] = [
    // 4 and 2 pods sleep.
    ("dev", "held_back", [1.5, 6.0]),
    ("dev", "added", [0.0, 0.0]),
    ("shop", "held_back", [0.5, 2.0]),
    // The HPA has 18 more pods. `cart` has 4 pods of 1 core in place of 2 of 250m.
    ("shop", "added", [4.5 + 3.5, 18.0 + 2.0]),
];

fn exports_what_is_expected(release: &Release) {
    eventually("the waker exports what the rules hold back and add", || {
        EXPECTED.iter().all(|(namespace, side, amounts)| exported(release, side, namespace) == Some(*amounts))
    });
}

fn agrees_with_the_forecast(plane: &ControlPlane) {
    let forecast = plane.wherewhen("admin.kubeconfig", "forecast -A --days 1 -o json").ok();
    let forecast: Value = serde_json::from_str(&forecast).unwrap();
    for (namespace, side, amounts) in EXPECTED {
        let (side, end) = if side == "added" { ("added", "most") } else { ("saved", "least") };
        let totals = &forecast["namespaces"][namespace][side];
        let in_a_day = ["cpuHours", "memoryGibHours"].map(|unit| totals[unit][end].as_f64());
        assert_eq!(in_a_day, amounts.map(|amount| Some(amount * 24.0)), "{side} in {namespace}");
    }
}

fn answers_the_manuals_queries(prometheus: &Prometheus) {
    let mut first_scrape = None;
    eventually("Prometheus has scraped the waker", || {
        let series = prometheus.query("wherewhen_waker_held_back_cpu_cores[1h]", in_seconds(1));
        first_scrape = series.first().and_then(|series| series["values"][0][0].as_f64());
        first_scrape.is_some()
    });
    // A sample stands for five minutes, so the next three whole minutes need not be waited for.
    let third_minute = (first_scrape.unwrap() / 60.0).ceil() as i64 * 60 + 120;
    let hours = 3.0 / 60.0;

    let page = std::fs::read_to_string(root().join("docs/guides/savings.md")).unwrap();
    let queries: Vec<_> =
        page.split("```promql\n").skip(1).filter_map(|rest| rest.split("```").next()).collect();
    assert_eq!(queries.len(), 2);
    for (namespace, side, amounts) in EXPECTED {
        for (query, amount) in queries.iter().zip(amounts) {
            let answer = prometheus.query(&query.replace("held_back", side), third_minute);
            let own = answer.iter().find(|series| series["metric"] == json!({ "namespace": namespace }));
            let total: f64 = own.unwrap()["value"][1].as_str().unwrap().parse().unwrap();
            assert!((total - amount * hours).abs() < 1e-9, "{side} in {namespace} is {total}: {query}");
        }
    }
}

/// More than the waker's one megabyte holds.
fn flood() -> Vec<Value> {
    let labels: Value =
        (0..6).map(|number| (format!("{number}{}", "k".repeat(60)), "v".repeat(60))).collect();
    let large = |number| {
        let mut large = autoscaler("flood", &format!("{number}{}", "n".repeat(240)));
        large["metadata"]["labels"] = labels.clone();
        large
    };
    (0..700).map(large).collect()
}

#[test]
#[ignore = "needs a control plane and prometheus: make e2e"]
fn prometheus_says_what_a_namespace_saved_and_fires_the_charts_alert() {
    let values = values();
    let mut release = with_waker(ControlPlane::start(), &values);
    release.plane.apply(&[
        namespace("dev"),
        namespace("shop"),
        namespace("flood"),
        sized("Deployment", "dev", "api", 4),
        sized("StatefulSet", "dev", "db", 2),
        sized("Deployment", "shop", "web", 2),
        sized("Deployment", "shop", "cart", 2),
        sized("Deployment", "shop", "batch", 3),
        autoscaler("shop", "web"),
    ]);
    exports_what_is_expected(&release);
    agrees_with_the_forecast(&release.plane);
    release.start_waker();
    exports_what_is_expected(&release);

    let monitored = patched(values, yaml("waker: {monitoring: {serviceMonitor: true, alerts: true}}"));
    let prometheus = Prometheus::start(&release, &chart::render(&monitored));
    answers_the_manuals_queries(&prometheus);
    eventually("every alert is evaluated, and none is active", || {
        let alerts = prometheus.alerts();
        !alerts.is_empty()
            && alerts.iter().all(|alert| alert["health"] == "ok" && alert["state"] == "inactive")
    });

    let dev_holds_back = |amounts: Option<[f64; 2]>| {
        eventually(&format!("dev holds back {amounts:?}"), || {
            exported(&release, "held_back", "dev") == amounts
        });
    };
    let plane = &release.plane;
    plane.kubectl("scale deployment api -n dev --replicas 1", "").ok();
    dev_holds_back(Some([1.25, 5.0]));
    plane.kubectl("delete statefulset db -n dev", "").ok();
    dev_holds_back(Some([0.75, 3.0]));
    plane.wherewhen("admin.kubeconfig", "suspend deployment/api -n dev --for 1h").ok();
    dev_holds_back(None);

    // The other alerts wait for ten minutes before they fire.
    plane.client().create_all(&flood());
    eventually("WherewhenWakerFull fires", || prometheus.is_firing("WherewhenWakerFull"));
}
