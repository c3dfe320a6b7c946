//! Other kinds, each with a way to put it to sleep that keeps its volumes. `kinds` names them by preset.

use wherewhen_shared::contract::Resource;
use wherewhen_shared::json::Json;
use wherewhen_shared::json::Step::{self, Key};

use super::field::{Field, Type};
use super::known::{KEDA_PAUSED, WORKLOAD, suspended_by};
use super::layout::{Asleep, Layout, Quirk, Switch};
use crate::record;

pub struct Preset {
    pub name: &'static str,
    pub resource: Resource,
    pub layout: Layout<'static>,
}

/// A label that no node has.
const NO_NODE: &str = "wherewhen.policy/asleep";

pub const fn asleep_at<'k>(path: &'k [Step<'k>], asleep: Asleep<'k>) -> Switch<'k> {
    let holds = match asleep {
        Asleep::Flag(_) => Type::Flag,
        Asleep::Count(_) => Type::Count,
        Asleep::Text(_) => Type::Text,
    };
    Switch { field: Field::new(record::ASLEEP, path, holds), asleep }
}

pub const PRESETS: &[Preset] = &[
    // Its `spec.instances` may not be 0, and lowering that deletes volumes.
    Preset {
        name: "cloudnative-pg",
        resource: Resource::new("postgresql.cnpg.io/v1", "Cluster", "clusters"),
        layout: Layout::switched(
            asleep_at(&[Key("metadata"), Key("annotations"), Key("cnpg.io/hibernation")], Asleep::Text("on")),
            Quirk::None,
        ),
    },
    Preset {
        name: "kubevirt",
        resource: Resource::new("kubevirt.io/v1", "VirtualMachine", "virtualmachines"),
        layout: Layout {
            skips_absent: true,
            ..Layout::switched(
                asleep_at(&[Key("spec"), Key("runStrategy")], Asleep::Text("Halted")),
                Quirk::VirtualMachine,
            )
        },
    },
    Preset {
        name: "keda-scaledjob",
        resource: Resource::new("keda.sh/v1alpha1", "ScaledJob", "scaledjobs"),
        layout: Layout::switched(
            asleep_at(&[Key("metadata"), Key("annotations"), Key(KEDA_PAUSED)], Asleep::Text("true")),
            Quirk::StartsJobs,
        ),
    },
    Preset {
        name: "prometheus",
        resource: Resource::new("monitoring.coreos.com/v1", "Prometheus", "prometheuses"),
        layout: WORKLOAD,
    },
    Preset {
        name: "zalando-postgres",
        resource: Resource::new("acid.zalan.do/v1", "postgresql", "postgresqls"),
        layout: Layout {
            quirk: Quirk::Postgresql,
            ..Layout::counted(&[Key("spec"), Key("numberOfInstances")], None)
        },
    },
    Preset {
        name: "argo-cronworkflow",
        resource: Resource::new("argoproj.io/v1alpha1", "CronWorkflow", "cronworkflows"),
        layout: Layout::switched(suspended_by(&[Key("spec"), Key("suspend")]), Quirk::StartsJobs),
    },
    Preset {
        name: "daemonset",
        resource: Resource::DAEMON_SET,
        layout: Layout::switched(
            asleep_at(
                &[Key("spec"), Key("template"), Key("spec"), Key("nodeSelector"), Key(NO_NODE)],
                Asleep::Text("true"),
            ),
            Quirk::DaemonSet,
        ),
    },
];

/// The older switch of a VirtualMachine. KubeVirt refuses one that has both.
pub const RUNNING: Switch<'static> = asleep_at(&[Key("spec"), Key("running")], Asleep::Flag(false));

pub fn with_switch_in_use<'k>(layout: Layout<'k>, object: Json<'_>) -> Layout<'k> {
    let uses_running = layout.quirk == Quirk::VirtualMachine && !object.find(RUNNING.field.path).is_null();
    if uses_running { Layout { switch: Some(RUNNING), ..layout } } else { layout }
}
