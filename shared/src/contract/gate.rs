//! What the chart must know of a policy that changes nothing, and refuses writes for a time.

use super::resource::Resource;

/// Such a policy is sent deletions too.
pub struct Gate {
    /// What it is sent in any case, when that is created or updated.
    pub also_sent: Vec<Resource>,
    /// The map in the settings, and the list in that, to which the chart adds the waker's and the hooks' service
    /// accounts, as `NAMESPACE/NAME`.
    pub exempt_accounts: [&'static str; 2],
    /// `matchConditions`, by name. They keep from it what it would let through anyway, so that an outage of the
    /// policy server does not stop those writes.
    pub conditions: Vec<(&'static str, String)>,
}
