//! What the API server would know about a kind: its plural, and whether it is in a namespace.

use std::collections::BTreeMap;

use serde_json::Value;
use wherewhen_shared::kubernetes::request::group_of;

use crate::input::documents::text_at;

/// Each group with the kinds that are in no namespace; none listed means all of them.
const CLUSTER_WIDE: &[(&str, &[&str])] = &[
    ("", &["Namespace", "Node", "PersistentVolume"]),
    ("admissionregistration.k8s.io", &[]),
    ("apiextensions.k8s.io", &[]),
    ("apiregistration.k8s.io", &[]),
    ("certificates.k8s.io", &["CertificateSigningRequest", "ClusterTrustBundle"]),
    ("cluster.karmada.io", &["Cluster"]),
    ("cluster.open-cluster-management.io", &["ManagedCluster", "ManagedClusterSet"]),
    ("flowcontrol.apiserver.k8s.io", &[]),
    ("karpenter.sh", &["NodeClaim", "NodePool"]),
    ("kueue.x-k8s.io", &["AdmissionCheck", "ClusterQueue", "Cohort", "ResourceFlavor"]),
    ("networking.k8s.io", &["IngressClass", "IPAddress", "ServiceCIDR"]),
    ("node.k8s.io", &[]),
    ("policies.kubewarden.io", &["ClusterAdmissionPolicy", "ClusterAdmissionPolicyGroup", "PolicyServer"]),
    ("rbac.authorization.k8s.io", &["ClusterRole", "ClusterRoleBinding"]),
    ("scheduling.k8s.io", &["PriorityClass"]),
    (
        "storage.k8s.io",
        &["CSIDriver", "CSINode", "StorageClass", "VolumeAttachment", "VolumeAttributesClass"],
    ),
];

#[derive(Clone)]
pub struct Resource {
    pub plural: String,
    pub is_namespaced: bool,
}

/// A CustomResourceDefinition among the inputs is believed; other kinds are guessed.
#[derive(Default)]
pub struct Kinds(BTreeMap<(String, String), Resource>);

impl Kinds {
    pub fn learn<'v>(objects: impl IntoIterator<Item = &'v Value>) -> Self {
        let definitions =
            objects.into_iter().filter(|object| text_at(object, "/kind") == "CustomResourceDefinition");
        let entry = |definition| {
            let [group, kind, plural, scope] =
                ["/spec/group", "/spec/names/kind", "/spec/names/plural", "/spec/scope"]
                    .map(|at| text_at(definition, at).to_owned());
            ((group, kind), Resource { plural, is_namespaced: scope != "Cluster" })
        };
        Self(definitions.map(entry).collect())
    }

    pub(crate) fn know(&mut self, api_version: &str, kind: &str, resource: Resource) {
        self.0.insert((group_of(api_version).to_owned(), kind.to_owned()), resource);
    }

    pub fn resource(&self, api_version: &str, kind: &str) -> Resource {
        let group = group_of(api_version);
        self.0.get(&(group.to_owned(), kind.to_owned())).cloned().unwrap_or_else(|| {
            let is_cluster_wide = CLUSTER_WIDE
                .iter()
                .any(|(known, kinds)| *known == group && (kinds.is_empty() || kinds.contains(&kind)));
            Resource { plural: plural(&kind.to_lowercase()), is_namespaced: !is_cluster_wide }
        })
    }

    pub fn resource_of(&self, object: &Value) -> Resource {
        self.resource(text_at(object, "/apiVersion"), text_at(object, "/kind"))
    }

    /// Gives the object the namespace that the API server would: its own, this one, or none.
    pub fn place(&self, object: &mut Value, default_namespace: &str) {
        let (is_namespaced, has_one) =
            (self.resource_of(object).is_namespaced, !text_at(object, "/metadata/namespace").is_empty());
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else { return };
        if !is_namespaced {
            metadata.remove("namespace");
        } else if !has_one {
            metadata.insert("namespace".to_owned(), default_namespace.into());
        }
    }
}

fn plural(kind: &str) -> String {
    match kind.strip_suffix('y') {
        Some(stem) if !stem.ends_with(['a', 'e', 'o', 'u']) => format!("{stem}ies"),
        _ if kind == "endpoints" => kind.to_owned(),
        _ if ["s", "x", "ch", "sh"].iter().any(|ending| kind.ends_with(ending)) => format!("{kind}es"),
        _ => format!("{kind}s"),
    }
}
