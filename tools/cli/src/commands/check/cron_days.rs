//! Cron fires when either day field matches, which few people expect.

use wherewhen_shared::admission::SettingsWarning;
use wherewhen_shared::json::Json;
use wherewhen_shared::reading::Fault;
use wherewhen_shared::schedule::restricts_both_days;

const PROBLEM: &str = "restricts both the day of the month and the day of the week, so it fires on every day that matches either one; for a day such as the second Tuesday, write `hours: 2nd Tue 22:00-04:00`";

pub fn warnings(settings: Json<'_>) -> Vec<SettingsWarning> {
    let mut lines = Vec::new();
    find_cron_lines(settings, &mut lines);
    lines.retain(|line| restricts_both_days(line.str_or_empty()));
    let fault = |line: Json<'_>| Fault { path: line.path_from(settings), problem: PROBLEM.to_owned() };
    lines.into_iter().map(|line| SettingsWarning { fault: fault(line), is_certain: false }).collect()
}

/// Rules, calendars and targets all hold schedules.
fn find_cron_lines<'a>(value: Json<'a>, lines: &mut Vec<Json<'a>>) {
    value.items().for_each(|item| find_cron_lines(item, lines));
    for (key, member) in value.members() {
        match key {
            "cronExpression" | "endCronExpression" => lines.push(member),
            _ => find_cron_lines(member, lines),
        }
    }
}
