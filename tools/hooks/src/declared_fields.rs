//! A record names a declared field, and only the settings have its path. So settings that drop or change the
//! declaration could never give an object that holds the field its owner's value back.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};
use wherewhen_installed::InstallAnnotations;
use wherewhen_shared::text::message::quote;

use crate::advice::Advice;
use crate::objects::{self, Object};
use crate::policy::Policy;
use crate::release::Release;

/// A field that `successor` does not declare as `installed` does.
struct Dropped<'p> {
    name: String,
    installed: &'p Policy,
    successor: &'p Policy,
}

fn declared_by(policy: &Policy) -> BTreeMap<String, String> {
    policy.known.map(|known| (known.declared_fields)(policy.settings())).unwrap_or_default()
}

fn dropped<'p>(installed: &'p [Policy], planned: &'p [Policy]) -> Vec<Dropped<'p>> {
    let mut all = Vec::new();
    for old in installed.iter().filter(|old| !old.annotated_resources.is_empty() && !old.is_restorer()) {
        for successor in planned.iter().filter(|new| new.install() == old.install() && !new.is_monitoring()) {
            let kept = declared_by(successor);
            let gone = declared_by(old).into_iter().filter(|(name, meaning)| kept.get(name) != Some(meaning));
            all.extend(gone.map(|(name, _)| Dropped { name, installed: old, successor }));
        }
    }
    all
}

impl Dropped<'_> {
    /// An object that the successor is not sent keeps its record, and a copy of the installed policy restores it.
    fn is_lost_on(&self, object: &Object, install: &InstallAnnotations<'_>) -> bool {
        self.installed.install().as_ref() == Some(&install.id)
            && install.record().is_some_and(|record| record.fields.contains_key(&self.name))
            && object.is_sent_to(self.installed)
            && object.is_sent_to(self.successor)
    }
}

pub async fn require_none_held(
    release: &Release,
    installed: &[Policy],
    planned: &[Policy],
    advice: &Advice<'_>,
) -> Result<()> {
    let dropped = dropped(installed, planned);
    if dropped.is_empty() {
        return Ok(());
    }
    let resources: BTreeSet<_> =
        dropped.iter().flat_map(|field| field.installed.annotated_resources.clone()).collect();
    let mut held = Vec::new();
    let collect = |object: Object, annotations: &BTreeMap<&str, &str>| {
        for install in InstallAnnotations::all_in(annotations) {
            let lost = dropped.iter().filter(|field| field.is_lost_on(&object, &install));
            held.extend(lost.map(|field| format!("{} on {}", quote(&field.name), object.title())));
        }
    };
    objects::visit(release, resources, collect).await?;
    ensure!(
        held.is_empty(),
        "nothing was changed, because the new settings drop or change fields that objects still hold, whose owners' values \
         would be lost: {}. Keep those fields as they are for now, and remove only the rules that set them. {} \
         Drop the fields in a later change.",
        objects::listing(&held, String::clone),
        advice.to_apply_new_values()
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn policy(settings: Value) -> Policy {
        let rule = json!({ "apiGroups": [""], "apiVersions": ["*"], "operations": ["*"], "resources": ["resourcequotas"] });
        let spec = json!({ "module": "x/field-scheduler:v1", "mutating": true, "rules": [rule], "settings": settings });
        Policy::read(json!({ "metadata": { "name": "p" }, "spec": spec })).unwrap()
    }

    #[test]
    fn a_field_is_dropped_unless_its_name_keeps_its_meaning() {
        let described = |path: &str, of_type: &str| json!({ "fields": [{ "name": "cpu", "apiVersion": "v1", "kind": "ResourceQuota", "path": path, "type": of_type }] });
        let installed = [policy(json!({ "fields": [{ "name": "cpu", "preset": "quota-cpu" }] }))];
        let table = [
            (described(r#"spec.hard["requests.cpu"]"#, "quantity"), false),
            (described(r#"spec.hard["requests.cpu"]"#, "text"), true),
            (described("spec.hard.cpu", "quantity"), true),
            (json!({ "fields": [{ "preset": "quota-cpu" }] }), true),
            (json!({ "instance": "another", "fields": [] }), false),
        ];
        for (settings, is_dropped) in table {
            assert_eq!(
                !dropped(&installed, &[policy(settings.clone())]).is_empty(),
                is_dropped,
                "{settings}"
            );
        }
    }
}
