//! `wherewhen check`.

mod cron_days;
mod field_names;
mod overlap;
mod room;

use std::collections::BTreeSet;
use std::io::Write;

use anyhow::Result;

use crate::args::PolicyArgs;
use crate::input::policies::AdmissionPolicy;
use crate::input::sources::Sources;
use crate::output::style::{BAD, GOOD, WARNING};
use wherewhen_installed::InstallId;
use wherewhen_shared::admission::SettingsWarning;
use wherewhen_shared::contract::{Resource, Then};
use wherewhen_shared::kubernetes::selector::Selector;
use wherewhen_shared::reading::{Fault, Faults};
use wherewhen_shared::schedule::{Calendars, DAY, instant};

pub fn run(args: &PolicyArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let policies = Sources::open(args, &[], notes)?.policies;
    let mut faults: Vec<_> = policies.iter().flat_map(faults_of).collect();
    for policy in policies.iter().filter(|policy| policy.reads().is_ok()) {
        for SettingsWarning { fault, is_certain } in
            (policy.known.doubts)(policy.settings(), crate::clock::now())
                .into_iter()
                .chain(missing_selector(policy))
                .chain(unread_workloads(policy))
                .chain(spent_calendars(policy))
                .chain(cron_days::warnings(policy.settings()))
        {
            let line = policy.describe(&Faults { listed: vec![fault], unlisted: 0 }).concat();
            if is_certain {
                faults.push(line);
            } else {
                writeln!(out, "{WARNING}warning{WARNING:#}: {line}")?;
            }
        }
    }
    faults.extend(shared_instances(&policies));
    faults.extend(field_names::conflicts(&policies));
    faults.extend(room::overfull_servers(&policies));
    for fault in &faults {
        writeln!(out, "{fault}")?;
    }
    let checked = format!("{} {}", policies.len(), if policies.len() == 1 { "policy" } else { "policies" });
    match faults.len() {
        0 => writeln!(out, "{GOOD}no faults in {checked}{GOOD:#}")?,
        count => {
            writeln!(out, "{BAD}{count} {} in {checked}{BAD:#}", if count == 1 { "fault" } else { "faults" })?
        }
    }
    Ok(faults.is_empty())
}

fn faults_of(policy: &AdmissionPolicy) -> Vec<String> {
    let reads = match policy.reads() {
        Ok(reads) => reads,
        Err(faults) => return policy.describe(&faults),
    };
    let ungranted = reads.into_iter().filter(|read| !policy.grants().contains(read)).map(|read| {
        format!("spec.contextAwareResources: the settings read {0}, which is not allowed; add {{apiVersion: {1}, kind: {0}}}", read.kind, read.api_version)
    });
    let mutates = (policy.known.contract)().mutates(policy.settings());
    let not_mutating = (mutates && !policy.spec.mutating)
        .then(|| "spec.mutating: is false, but these settings change objects, and Kubewarden would refuse each such request".to_owned());
    ungranted.chain(not_mutating).map(|fault| format!("{}: {fault}", policy.title())).collect()
}

/// `None` for a policy that writes no records.
fn instance_of(policy: &AdmissionPolicy) -> Option<InstallId> {
    let writes = !policy.is_monitoring() && (policy.known.contract)().mutates(policy.settings());
    if writes { policy.install() } else { None }
}

fn shared_instances(policies: &[AdmissionPolicy]) -> Vec<String> {
    let installs: Vec<_> =
        policies.iter().filter_map(|policy| Some((policy, instance_of(policy)?))).collect();
    let mut faults = Vec::new();
    for (position, (policy, identity)) in installs.iter().enumerate() {
        let mut earlier = installs.iter().take(position).filter(|(_, other)| other == identity);
        if let Some((other, _)) = earlier.find(|(other, _)| overlap::may_meet(policy, other)) {
            faults.push(format!(
                "{}: spec.settings.instance: policy {} ({}) may be sent the same objects and has the same instance, so each would undo the other's work; give one of them another instance",
                policy.title(), other.name, other.source
            ));
        }
    }
    faults
}

fn missing_selector(policy: &AdmissionPolicy) -> Option<SettingsWarning> {
    let is_narrowed = Selector::is_narrowing(policy.webhook.object_selector());
    let is_missing =
        is_narrowed && instance_of(policy).is_some() && policy.settings().get("objectSelector").is_null();
    let problem = "is not set, so an object that loses the labels of spec.objectSelector keeps what the policy wrote; copy that here";
    is_missing.then(|| SettingsWarning {
        fault: Fault { path: "objectSelector".to_owned(), problem: problem.to_owned() },
        is_certain: false,
    })
}

/// The policy runs without these grants, but then knows less of an autoscaler's workload.
fn unread_workloads(policy: &AdmissionPolicy) -> Vec<SettingsWarning> {
    let contract = (policy.known.contract)();
    let is_sent = |resource: &Resource| policy.takes(resource.group(), resource.plural);
    let mut unread = BTreeSet::new();
    for (then, _) in contract.needs_of(policy.settings()) {
        if let Then::GetsTarget { holders, target } = then
            && holders.iter().any(is_sent)
            && !policy
                .grants()
                .iter()
                .any(|grant| grant.api_version == target.api_version && grant.kind == target.kind)
        {
            unread.insert(*target);
        }
    }
    let warning = |Resource { api_version, kind, .. }| {
        let problem = format!(
            "a rule may lower an autoscaler, whose {kind} the policy may not read; add {{apiVersion: {api_version}, kind: {kind}}} to spec.contextAwareResources"
        );
        SettingsWarning { fault: Fault { path: String::new(), problem }, is_certain: false }
    };
    unread.into_iter().map(warning).collect()
}

fn spent_calendars(policy: &AdmissionPolicy) -> impl Iterator<Item = SettingsWarning> {
    // It may still be yesterday in the calendar's zone.
    let (settings, yesterday) = (policy.settings(), crate::clock::now().div_euclid(DAY) - 1);
    Calendars::last_holidays(settings).filter(move |(_, last)| *last < yesterday).map(
        move |(calendar, last)| {
            let problem =
                format!("the last holiday, {}, has passed; add the coming ones", instant::format_date(last));
            SettingsWarning {
                fault: Fault { path: calendar.get("except").path_from(settings), problem },
                is_certain: false,
            }
        },
    )
}
