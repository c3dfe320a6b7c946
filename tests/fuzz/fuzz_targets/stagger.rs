#![no_main]

use serde_json::json;

// The input is the count, and then for each cluster its region and its window, between semicolons.
libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut parts = text.split(';');
    let Some(count) = parts.next().and_then(|count| count.parse::<u8>().ok()) else { return };
    let target = |(number, part): (usize, &str)| {
        let (region, window) = part.split_once('|')?;
        let maintenance = (!window.is_empty()).then(|| wherewhen_fuzz::window(window));
        Some(
            json!({ "name": format!("c{number}"), "provider": "p", "labels": { "region": region }, "maintenance": maintenance }),
        )
    };
    let targets: Vec<_> = parts.enumerate().filter_map(target).collect();
    let settings = json!({ "record": true, "targets": targets, "constraints": [{ "name": "up", "staggerMaintenance": true }] });
    let intent = json!({ "anyOf": [{ "clusterProvider": "p", "clusterLabel": "region" }], "count": count, "spreadBy": "region" });
    let object = json!({ "metadata": { "annotations": { "wherewhen.policy/intent": intent.to_string() } } });
    // What it chooses is sent again, and so must pass its own check.
    let Some(answer) = wherewhen_fuzz::create("placement-validator", &settings, &object) else { return };
    if let Some(chosen) =
        answer["mutated_object"]["metadata"]["annotations"]["wherewhen.policy/clusters"].as_str()
    {
        assert_eq!(chosen.split(',').count(), usize::from(count));
    }
});
