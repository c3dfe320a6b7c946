//! Rules that contradict each other while both are open.

use std::collections::BTreeSet;

use wherewhen_shared::Stop;
use wherewhen_shared::admission::SettingsWarning;
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::selector::{Operator, Requirement, Selector};
use wherewhen_shared::reading::{Fault, Reading};
use wherewhen_shared::schedule::Comparison;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::limits;
use wherewhen_shared::text::message::quote;

use crate::merge::{Selection, merge};
use crate::node_set::NodeSet;
use crate::settings::Settings;
use crate::timed::TimedRule;

/// The label sets that a scope allows. They follow the same algebra as nodes do.
struct LabelSpace<'a> {
    labels: NodeSet<'a>,
    keys: BTreeSet<&'a str>,
}

impl<'a> LabelSpace<'a> {
    fn of(selector: Json<'a>, more: Option<Requirement<'a>>) -> Self {
        let selector = Reading::strict(selector).of(selector, Selector::read).unwrap_or_default();
        let requirements = || selector.requirements().chain(more.clone());
        Self { labels: NodeSet::of(requirements()), keys: requirements().map(|one| one.key).collect() }
    }

    fn may_meet(&self, other: &Self) -> bool {
        self.labels.conflict_with(&other.labels).is_none()
    }

    /// Scopes on unrelated labels may be meant for different objects.
    fn is_related_to(&self, other: &Self) -> bool {
        self.keys.is_subset(&other.keys) || other.keys.is_subset(&self.keys)
    }
}

struct Placed<'a> {
    json: Json<'a>,
    timed: TimedRule<'a>,
    /// Among Namespaces, and among pods.
    spaces: [LabelSpace<'a>; 2],
}

impl<'a> Placed<'a> {
    fn new((json, timed): (Json<'a>, TimedRule<'a>)) -> Self {
        let values: Vec<_> = json.get("namespaces").items().filter_map(Json::as_text).collect();
        // A pattern is compared as if it were a name, so it meets only the same pattern.
        let by_name = (!values.is_empty()).then_some(Requirement {
            key: "kubernetes.io/metadata.name",
            operator: Operator::In,
            values,
        });
        let spaces = [
            LabelSpace::of(json.get("namespaceSelector"), by_name),
            LabelSpace::of(json.get("selector"), None),
        ];
        Self { json, timed, spaces }
    }

    fn in_both(&self, other: &Self, test: fn(&LabelSpace<'a>, &LabelSpace<'a>) -> bool) -> bool {
        self.spaces.iter().zip(&other.spaces).all(|(own, theirs)| test(own, theirs))
    }
}

pub fn contradictions(settings: &Settings<'_>, now: i64) -> Vec<SettingsWarning> {
    let rules: Vec<_> = settings.rules.in_settings().map(Placed::new).collect();
    let pairs = rules
        .iter()
        .enumerate()
        .flat_map(|(position, later)| rules.iter().take(position).map(move |earlier| (earlier, later)));
    let (mut warnings, mut comparison) = (Vec::new(), Comparison::new(now));
    for (earlier, later) in pairs.filter(|(earlier, later)| earlier.in_both(later, LabelSpace::may_meet)) {
        let schedules: Vec<_> =
            [earlier, later].iter().filter_map(|one| one.timed.scope.schedule.as_ref()).collect();
        let are_related = earlier.in_both(later, LabelSpace::is_related_to);
        if schedules.is_empty() && !are_related {
            continue;
        }
        let both = [earlier.timed.effect.clone(), later.timed.effect.clone()];
        let Err(Stop::Reject(why)) = merge(Selection { node_selector: Vec::new(), terms: None }, &both)
        else {
            continue;
        };
        let other = quote(earlier.timed.effect.name);
        let fault = |problem| Fault { path: later.json.path_from(settings.rules.json), problem };
        let when = match comparison.first_together(&schedules) {
            Ok(None) => continue,
            Ok(Some(_)) if schedules.is_empty() => "at all times".to_owned(),
            Ok(Some(instant)) => format!("while both are open, first at {}", format_utc(instant)),
            Err(limit) => {
                let problem = format!("it was not compared with rule {other} or later ones: {limit}");
                warnings.push(SettingsWarning { fault: fault(problem), is_certain: false });
                break;
            }
        };
        let problem = format!("contradicts rule {other} {when}. For a pod that both apply to, {why}");
        warnings.push(SettingsWarning {
            fault: fault(problem),
            is_certain: are_related && !schedules.is_empty(),
        });
        if warnings.len() == limits::LISTED_FAULTS {
            break;
        }
    }
    warnings
}
