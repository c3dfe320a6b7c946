//! What is to be written to each rule object's status.

use std::collections::BTreeMap;
use std::sync::Arc;

use wherewhen_shared::contract::Family;

use super::Agenda;
use crate::clock::Now;
use crate::observing::{Assessment, Scene};
use crate::tracked::Cause;

impl Agenda {
    /// Works out `affectedResources` for the rule objects whose resource has a family.
    pub fn count(&mut self, family_of: impl Fn(usize) -> Option<Family>, now: Now) {
        let rule_objects = || {
            self.objects.iter().filter_map(|(key, tracked)| Some((family_of(key.resource)?, key, tracked)))
        };
        // Owners can write any name into an annotation, so only those of rule objects are counted.
        let mut counts: BTreeMap<_, u64> =
            rule_objects().map(|(family, key, _)| ((&*key.namespace, family, &*key.name), 0)).collect();
        for (key, tracked) in &self.objects {
            for (family, name) in tracked.summary.rules_in_force() {
                counts.entry((&*key.namespace, family, name)).and_modify(|count| *count += 1);
            }
        }
        let changed = rule_objects().filter_map(|(family, key, tracked)| {
            let count = *counts.get(&(&*key.namespace, family, &*key.name))?;
            (tracked.chores.affected != Some(count)).then(|| (key.clone(), count))
        });
        for (key, count) in changed.collect::<Vec<_>>() {
            self.update(&key, now, |tracked| tracked.chores.affected = Some(count));
        }
    }

    /// Works out `status.observed` for the rule objects, and looks at objects of which too little is known for that.
    pub fn assess(&mut self, scene: &Scene<'_>, now: Now) {
        let all: Vec<_> = self.objects.iter().map(|(key, tracked)| (key, &**tracked)).collect();
        let mut assessment = Assessment::default();
        for namespace in all.chunk_by(|(a, _), (b, _)| a.namespace == b.namespace) {
            let name = namespace.first().map(|(key, _)| Arc::clone(&key.namespace));
            assessment.add(namespace, self.is_early(name), scene, now);
        }
        for key in assessment.to_look_at {
            self.update(&key, now, |tracked| tracked.look_at(Cause::Sweep));
        }
        for (key, observed) in assessment.reports {
            self.update(&key, now, |tracked| tracked.report(observed));
        }
    }
}
