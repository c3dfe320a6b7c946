//! `wherewhen check`.

use std::io::Write;

use anyhow::Result;

use crate::args::PolicyArgs;
use crate::documents;
use crate::policies::{self, AdmissionPolicy};
use crate::style::{BAD, GOOD};

pub fn run(args: &PolicyArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let policies = policies::recognise(&documents::load(&args.policies)?, notes)?;
    let faults: Vec<_> = policies.iter().flat_map(faults_of).collect();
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
