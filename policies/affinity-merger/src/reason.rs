use std::fmt;

use serde::Serialize;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::message::{names, quote, some_of};

#[derive(Serialize)]
#[serde(tag = "reason", rename_all = "camelCase")]
pub enum Reason<'a> {
    Applied { rules: Vec<Applied<'a>> },
    Restored,
    Rollout { rules: Option<&'a str>, due: Option<i64> },
    AddedAgentLabels { labels: &'a [(&'a str, &'a str)] },
    RestoredAgentEntries,
    FilledConfigMap { key: &'a str, members: Vec<String> },
}

#[derive(Serialize)]
pub struct Applied<'a> {
    pub rule: &'a str,
    pub effects: String,
}

impl fmt::Display for Reason<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Applied { rules } => {
                let rules = some_of(rules, ", ", |Applied { rule, effects }| {
                    format!("rule {} ({effects})", quote(rule))
                });
                write!(f, "applied {rules}")
            }
            Self::Restored => f.write_str("restored the owner's node selection: no rule applies any more"),
            Self::Rollout { rules, due } => {
                match rules {
                    Some(rules) => {
                        write!(f, "its pods are to run under {}", names(rules.split(',').map(quote)))?
                    }
                    None => f.write_str("its pods are to run under no rule with running: rollout")?,
                }
                due.map_or(Ok(()), |due| write!(f, "; due again at {}", format_utc(due)))
            }
            Self::AddedAgentLabels { labels } => write!(
                f,
                "added {} from nodeAgent.podConfig.nodeSelector to nodeAgent.loadAffinity, so that data movers run where a node agent does",
                some_of(*labels, ",", |(key, value)| format!("{key}={value}"))
            ),
            Self::RestoredAgentEntries => {
                f.write_str("restored nodeAgent.loadAffinity: nodeAgent.podConfig has no nodeSelector")
            }
            Self::FilledConfigMap { key, members } => {
                write!(f, "wrote {} from the velero setting to data key {}", names(members), quote(key))
            }
        }
    }
}
