//! What to tell the user of each tool when a hook refuses.

use k8s_openapi::jiff::Timestamp;
use wherewhen_shared::json::text_at;

use crate::installer::Installer;
use crate::plan::Plan;
use crate::policy::Policy;

/// Each sentence is one line with no double quote in it, since Helm and Flux escape both. Commands are in backquotes.
pub struct Advice<'r> {
    plan: &'r Plan,
    /// Flux's object, as kubectl's arguments.
    helm_release: String,
}

impl<'r> Advice<'r> {
    pub fn new(plan: &'r Plan, policies: &[Policy]) -> Self {
        let label = |key: &str| {
            let pointer = format!("/metadata/labels/helm.toolkit.fluxcd.io~1{key}");
            let mut values = policies.iter().map(|policy| text_at(&policy.object, &pointer));
            values.find(|value| !value.is_empty())
        };
        let name = label("name").unwrap_or(&plan.release);
        let namespace = label("namespace").unwrap_or(&plan.namespace);
        Self { plan, helm_release: format!("helmrelease {name} -n {namespace}") }
    }

    fn helm(&self, command: &str) -> String {
        format!("helm {command} {} -n {}", self.plan.release, self.plan.namespace)
    }

    /// What follows a change to the values.
    pub fn to_apply_new_values(&self) -> String {
        match self.plan.installer {
            Installer::Helm => format!(
                "Then upgrade again. If this was a rollback, Helm has left it pending: first run `{}`.",
                self.helm("rollback")
            ),
            Installer::Flux => "Flux upgrades again when the values change.".to_owned(),
            Installer::ArgoCd => "Then sync the Application again.".to_owned(),
        }
    }

    /// What follows a change to something else.
    pub fn to_upgrade_again(&self) -> String {
        if self.plan.installer != Installer::Flux {
            return self.to_apply_new_values();
        }
        let now = Timestamp::now().as_second();
        let requests =
            ["requestedAt", "forceAt", "resetAt"].map(|key| format!("reconcile.fluxcd.io/{key}={now}"));
        format!("Then run `kubectl annotate --overwrite {} {}`.", self.helm_release, requests.join(" "))
    }

    pub fn to_uninstall_again(&self) -> String {
        match self.plan.installer {
            Installer::Helm => format!("Then run `{}` again.", self.helm("uninstall")),
            Installer::Flux | Installer::ArgoCd => "The removal then goes on by itself.".to_owned(),
        }
    }

    pub fn to_uninstall_anyway(&self) -> String {
        let command = match self.plan.installer {
            Installer::Helm => self.helm("uninstall --no-hooks"),
            Installer::Flux => {
                format!(
                    "kubectl patch {} -p 'spec: {{uninstall: {{disableHooks: true}}}}' --type merge",
                    self.helm_release
                )
            }
            Installer::ArgoCd => format!(
                "kubectl patch configmap {} -n {} -p 'metadata: {{finalizers: null}}' --type merge",
                self.plan.name_of("removal"),
                self.plan.namespace
            ),
        };
        format!("To remove the release and leave the objects as they are, run `{command}`.")
    }
}
