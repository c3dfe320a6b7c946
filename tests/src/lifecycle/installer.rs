//! What a user does with a tool that installs charts.

use serde_json::Value;

use super::cluster::{CHART, Cluster, SECOND_RELEASE};
use crate::process::Finished;

#[derive(Clone, Copy, PartialEq)]
pub enum Chart {
    SecondRelease,
    Current,
}

/// A refusal is the text that the manual says where to find.
pub trait Installer {
    fn cluster(&self) -> &Cluster;

    /// Installs or upgrades, and waits until the hooks are over.
    fn apply(&self, chart: Chart, values: &Value) -> Result<(), String>;

    /// With the same values, as the refusal advises.
    fn apply_again(&self, refusal: &str, values: &Value) -> Result<(), String>;

    /// Has the tool compare the release with the cluster. It must find nothing to change.
    fn reconcile(&self) {}

    /// Begins the removal, or goes on with it, and waits for a refusal that has this in it.
    fn refuse_removal(&self, cause: &str) -> String;

    /// Begins the removal, or goes on with it, and waits until the release is gone.
    fn remove(&self);
}

pub fn refusal_of(helm: Finished) -> Result<(), String> {
    if helm.status == Some(0) { Ok(()) } else { Err(format!("{}{}", helm.out, helm.err)) }
}

/// Plain Helm.
impl Installer for Cluster {
    fn cluster(&self) -> &Cluster {
        self
    }

    fn apply(&self, chart: Chart, values: &Value) -> Result<(), String> {
        refusal_of(self.deploy(if chart == Chart::Current { CHART } else { SECOND_RELEASE }, values))
    }

    fn apply_again(&self, _: &str, values: &Value) -> Result<(), String> {
        self.apply(Chart::Current, values)
    }

    fn refuse_removal(&self, cause: &str) -> String {
        let refusal = refusal_of(self.uninstall()).unwrap_err();
        crate::assert_mentions(&refusal, &[cause, "`helm uninstall wherewhen -n wherewhen` again"]);
        refusal
    }

    fn remove(&self) {
        self.helm("uninstall wherewhen --ignore-not-found", "").ok();
    }
}
