//! Whether the policies fit their policy server. The chart's `wherewhen.requireRoom` counts in the same way.

use std::collections::BTreeMap;

use wherewhen_shared::text::message::quote;

use crate::input::policies::AdmissionPolicy;

/// Kubewarden puts all of a server's policies into one ConfigMap.
const MOST_BYTES: usize = 1 << 20;
/// For a policy's name, module, mode and reads.
const ENTRY_BYTES: usize = 1024;

pub fn overfull_servers(policies: &[AdmissionPolicy]) -> Vec<String> {
    let mut servers: BTreeMap<_, usize> = BTreeMap::new();
    for policy in policies {
        let settings = policy.spec.settings.to_string();
        // Go writes each of these as an escape of six bytes.
        let escapes = settings.matches(['<', '>', '&']).count() * 5;
        let server = policy.spec.policy_server.as_deref().unwrap_or("default");
        *servers.entry(server).or_default() += ENTRY_BYTES + settings.len() + escapes;
    }
    let overfull = servers.into_iter().filter(|(_, bytes)| *bytes > MOST_BYTES).map(|(server, bytes)| {
        format!(
            "policy server {}: its policies' settings come to {bytes} bytes, and it holds at most {MOST_BYTES} (1 MiB), past which Kubewarden keeps the old settings; move rules or targets into objects, or use another server too",
            quote(server)
        )
    });
    overfull.collect()
}
