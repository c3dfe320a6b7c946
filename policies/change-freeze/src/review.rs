//! Whether one request may pass.

use wherewhen_shared::admission::{RuleId, Standing};
use wherewhen_shared::json::Json;
use wherewhen_shared::kubernetes::request::Request;
use wherewhen_shared::kubernetes::selector::{Labels, Selector};
use wherewhen_shared::rules::Scoped;
use wherewhen_shared::text::message::names;
use wherewhen_shared::text::names::object_name;
use wherewhen_shared::{Context, Refusal, Stop};

use crate::exempt::{CONTROLLER_MANAGER, IN_KUBE_SYSTEM, is_kubernetes_itself};
use crate::freezes::frozen_at;
use crate::reason::Reason;
use crate::rule::{self, Freeze};
use crate::settings::Settings;
use crate::unfreeze::{self, Lift, UNFREEZE_REASON, UNFREEZE_UNTIL, Unfreeze};
use crate::write::Write;

/// What [`review`] and the driver let through whatever the settings, for the API server to test.
pub fn match_conditions() -> Vec<(&'static str, String)> {
    let user = "request.userInfo.username";
    vec![
        (
            "not-from-kubernetes",
            format!("{user} != '{CONTROLLER_MANAGER}' && !{user}.startsWith('{IN_KUBE_SYSTEM}')"),
        ),
        ("not-being-deleted", "oldObject == null || !has(oldObject.metadata.deletionTimestamp)".to_owned()),
    ]
}

/// With `ServerSideDiff`, Argo CD compares by a dry run. If that is refused, it caches an empty diff, reports the
/// commit as Synced, and does not deploy it when the freeze ends. A dry run stores nothing, so anyone may claim this.
fn is_argo_cds_diff(request: &Request<'_>) -> bool {
    request.is_dry_run() && request.field_manager() == "argocd-controller"
}

/// A rule that refuses the write while it is open, if the Namespace is one of its own.
struct Candidate<'r, 'a> {
    rule: &'r Scoped<'a, Freeze<'a>>,
    /// `null` where the Namespace does not matter.
    namespace_selector: Json<'a>,
    /// Whether only the loss of labels makes the rule refuse.
    is_being_left: bool,
}

pub fn review<'a>(settings: &Settings<'a>, context: &Context<'a>) -> Result<(), Refusal> {
    let request = &context.request;
    let now = settings.rules.clock().now(context);
    if is_kubernetes_itself(request) {
        return Ok(());
    }
    unfreeze::check(settings.unfreeze.as_ref(), request, now).map_err(Refusal::Denied)?;
    if settings.exempt.covers(request) || is_argo_cds_diff(request) {
        return Ok(());
    }

    let rules = rules_for(settings, context)?;
    // The usual case. It reads nothing from the cluster, and does not compare the objects.
    if !context.is_traced() && !rules.iter().any(|(_, rule)| rule.is_open(now)) {
        return Ok(());
    }
    let write = Write::of(request);
    let old_labels = Labels::of(request.old.unwrap_or(request.object));
    let candidates: Vec<_> = rules
        .iter()
        .filter_map(|(written, rule)| candidate(*written, rule, write, &old_labels, context))
        .collect();
    let Some(first_open) = candidates.iter().find(|candidate| candidate.rule.is_open(now)) else {
        candidates.iter().for_each(|candidate| candidate.rule.trace(now, context));
        return Ok(());
    };

    let own_lift = settings.unfreeze.as_ref().and_then(|unfreeze| lift_on_object(unfreeze, request, now));
    let (refusing, failed_read) = in_this_namespace(&candidates, now, context);
    let frozen = frozen_at(&refusing.iter().map(|candidate| candidate.rule).collect::<Vec<_>>(), now);
    let frozen = match (frozen, failed_read, own_lift) {
        (None, None, _) => return Ok(()),
        (None, Some(failure), None) => return Err(failure.into()),
        (None, Some(_), Some(lift)) => return pass(first_open.rule.scope.id.name, lift, context),
        (Some(frozen), _, Some(lift)) => return pass(frozen.rule, lift, context),
        (Some(frozen), _, None) => frozen,
    };

    let way_through = match &settings.unfreeze {
        None => "Nobody can unfreeze it, since the policy's settings have no `unfreeze`.".to_owned(),
        Some(unfreeze) => match context.namespace() {
            Ok(namespace) => {
                match namespace.and_then(|(namespace, _)| unfreeze.lift_on_namespace(*namespace, now)) {
                    Some(lift) => return pass(frozen.rule, lift, context),
                    None => how_to_unfreeze(unfreeze, request.namespace, request),
                }
            }
            Err(failure) => format!(
                "An unfreeze of its Namespace cannot be seen: {}. {}",
                failure.into_message(),
                how_to_unfreeze(unfreeze, "", request)
            ),
        },
    };
    let is_being_left = refusing.iter().any(|one| one.rule.scope.id.name == frozen.rule && one.is_being_left);
    let write = format!("{} this {}", in_words(write, is_being_left), request.kind);
    Err(Refusal::because(&Reason::Frozen { write, frozen, way_through }, context))
}

fn pass(rule: &str, lift: Lift<'_>, context: &Context<'_>) -> Result<(), Refusal> {
    context.warn_and_audit(&Reason::Unfrozen { rule, lift });
    Ok(())
}

/// A Namespace concerns each rule that selects namespaces by their labels, since it could leave that.
fn rules_for<'a>(
    settings: &Settings<'a>,
    context: &Context<'a>,
) -> Result<Vec<(Json<'a>, Scoped<'a, Freeze<'a>>)>, Stop> {
    let request = &context.request;
    let plural = request.resource();
    let is_concerned = |rule: Json<'a>| {
        rule::targets(rule, plural, request.group)
            || request.is_namespace() && Selector::is_narrowing(rule.get("namespaceSelector"))
    };
    let note_miss = |rule: Json<'a>, standing| {
        if context.is_traced() {
            context.consider(
                RuleId { name: rule.get("name").as_text().unwrap_or_default(), is_object: false },
                || standing,
            );
        }
    };
    settings.rules.for_namespace(request.namespace, |rule| Standing::unless(is_concerned(rule)), note_miss)
}

fn candidate<'r, 'a>(
    written: Json<'a>,
    rule: &'r Scoped<'a, Freeze<'a>>,
    write: Write,
    old_labels: &Labels<'_>,
    context: &Context<'a>,
) -> Option<Candidate<'r, 'a>> {
    let request = &context.request;
    let namespace_selector = written.get("namespaceSelector");
    let before_and_after =
        |selector| [old_labels, &request.labels].map(|labels| !Selector::rules_out(selector, labels));
    if request.is_namespace() && before_and_after(namespace_selector) == [true, false] {
        return Some(Candidate { rule, namespace_selector: written.missing(), is_being_left: true });
    }
    let miss = match before_and_after(written.get("selector")) {
        _ if !rule::targets(written, request.resource(), request.group) => Standing::OtherObject,
        [false, false] => Standing::SelectorMisses,
        _ if rule.effect.denies(write) => {
            return Some(Candidate { rule, namespace_selector, is_being_left: false });
        }
        // Once it had left the rule, anything could be done to it.
        [true, false] if rule.effect.denies(Write::Change) || rule.effect.denies(Write::Delete) => {
            return Some(Candidate { rule, namespace_selector, is_being_left: true });
        }
        _ => Standing::Skipped { why: "it does not forbid this write".to_owned() },
    };
    context.consider(rule.scope.id, || miss);
    None
}

/// Those whose `namespaceSelector` matches, and the failed read that leaves an open one undecided.
fn in_this_namespace<'c, 'r, 'a>(
    candidates: &'c [Candidate<'r, 'a>],
    now: i64,
    context: &Context<'a>,
) -> (Vec<&'c Candidate<'r, 'a>>, Option<Stop>) {
    let mut matching = Vec::new();
    let mut failed_read = None;
    for candidate in candidates {
        let selector = candidate.namespace_selector;
        let matches = if Selector::is_narrowing(selector) {
            context
                .namespace()
                .map(|found| found.is_some_and(|(_, labels)| !Selector::rules_out(selector, labels)))
        } else {
            Ok(true)
        };
        match matches {
            Ok(true) => {
                context.consider(candidate.rule.scope.id, || candidate.rule.standing(now));
                matching.push(candidate);
            }
            Ok(false) => context.consider(candidate.rule.scope.id, || Standing::NamespaceSelectorMisses),
            Err(failure) if candidate.rule.is_open(now) => failed_read = Some(failure),
            Err(_) => {}
        }
    }
    (matching, failed_read)
}

/// The stored object's counts too, so that a replace which drops the annotations passes.
fn lift_on_object<'a>(unfreeze: &Unfreeze<'_>, request: &Request<'a>, now: i64) -> Option<Lift<'a>> {
    [Some(request.object), request.old].into_iter().flatten().find_map(|object| unfreeze.lift_on(object, now))
}

/// For the whole `namespace`, or without one for the object alone.
fn how_to_unfreeze(unfreeze: &Unfreeze<'_>, namespace: &str, request: &Request<'_>) -> String {
    let who = format!("In an incident, a member of {} can", names(&unfreeze.groups));
    let minutes = (unfreeze.maximum / 60).min(60);
    let duration = if minutes == 60 { "1h".to_owned() } else { format!("{minutes}m") };
    let is_stored_namespace = !request.is_namespace() || request.old.is_some();
    if is_stored_namespace && object_name(namespace).is_ok() {
        format!("{who} run: wherewhen unfreeze -n {namespace} --for {duration} --reason TEXT")
    } else {
        format!("{who} unfreeze it, with the annotations {UNFREEZE_UNTIL} and {UNFREEZE_REASON}.")
    }
}

fn in_words(write: Write, is_being_left: bool) -> &'static str {
    match write {
        _ if is_being_left => "changing the labels by which it selects",
        Write::Create => "creating",
        Write::Delete => "deleting",
        Write::Change | Write::Free => "changing",
    }
}
