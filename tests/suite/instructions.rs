//! What one request costs a module, in wasm instructions. Unlike a time, the count repeats.

use serde_json::{Value, json};
use wherewhen_host::Metered;
use wherewhen_tests::POLICIES;
use wherewhen_tests::policy::{cluster, decode, module_path, payload, request};
use wherewhen_tests::workloads::{Source, Workload};

const MOST_BYTES: u64 = 1_400_000;
const MOST_WITH_SCHEDULES: u64 = 750_000;

/// With `hours` wherever the calendar was named.
fn with_hours(mut workload: Workload) -> Workload {
    workload.settings.as_object_mut().unwrap().remove("calendars");
    for (list, key, is_outside) in [("rules", "schedule", false), ("targets", "maintenance", true)] {
        for item in workload.settings.get_mut(list).and_then(Value::as_array_mut).into_iter().flatten() {
            item[key] = json!({ "hours": "Mon-Fri 07:00-19:00 Europe/Berlin", "outside": is_outside });
        }
    }
    workload
}

fn instructions(module: &Metered, workload: &Workload) -> u64 {
    let payload = payload(&workload.settings, &request(&workload.object, None));
    let (answer, fuel) = module.validate(&payload, cluster(&workload.cluster)).unwrap();
    let answer = decode(&answer);
    assert!(
        answer.mutated_object.is_some() || answer.message.is_some_and(|message| message.contains("rule-0"))
    );
    fuel
}

#[test]
fn ten_rules_with_hours_or_a_calendar_stay_within_their_budget() {
    let mut over = Vec::new();
    for policy in POLICIES {
        let module = Metered::load(&module_path(policy)).unwrap();
        let with_calendar = || Workload::new(policy, 9_000, 10, Source::InlineWithCalendar);
        let counts =
            [with_hours(with_calendar()), with_calendar()].map(|workload| instructions(&module, &workload));
        let bytes = module_path(policy).metadata().unwrap().len();
        println!("{policy}: {counts:?} instructions with hours and with a calendar, {bytes} bytes");
        if counts.iter().any(|count| *count > MOST_WITH_SCHEDULES) || bytes > MOST_BYTES {
            over.push((policy, counts, bytes));
        }
    }
    assert!(over.is_empty(), "{over:?}");
}
