//! The resources that the waker was told to watch.

use wherewhen_client::Resource;
use wherewhen_linked::Known;

pub struct WatchedResource {
    /// As `deployments.apps`.
    pub name: String,
    /// Only those are read whole.
    pub holds_rules: bool,
    /// The policy whose own kind of rule object this is. Those get a status.
    pub rules_of: Option<&'static str>,
    /// `None` while the cluster does not have it.
    pub api: Option<Resource>,
    pub is_listed: bool,
}

impl WatchedResource {
    pub fn new(name: &str, holds_rules: bool) -> Self {
        let is_owner = |known: &&Known| {
            holds_rules && known.rule_kind_with_status().is_some_and(|kind| kind.name() == name)
        };
        let rules_of = wherewhen_linked::all().find(is_owner).map(|known| known.linked.name);
        Self { name: name.to_owned(), holds_rules, rules_of, api: None, is_listed: false }
    }
}
