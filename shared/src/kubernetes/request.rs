//! The parts of an admission request that the policies use.

use crate::json::Json;
use crate::kubernetes::selector::Labels;
use crate::text::keys;

pub struct Request<'a> {
    json: Json<'a>,
    pub group: &'a str,
    pub kind: &'a str,
    /// Empty for a cluster-wide object. A Namespace counts as being in itself.
    pub namespace: &'a str,
    /// Empty while the API server has yet to generate it.
    pub name: &'a str,
    pub object: Json<'a>,
    /// The stored object, on UPDATE and DELETE.
    pub old: Option<Json<'a>>,
    pub labels: Labels<'a>,
}

impl<'a> Request<'a> {
    /// `None` for what the policy leaves alone: CONNECT, subresources, and usually DELETE. The `object` of a
    /// DELETE is the stored one.
    pub(crate) fn read(json: Json<'a>, takes_deletes: bool) -> Result<Option<Self>, &'static str> {
        let (object, old) = match json.get("operation").as_str() {
            None => return Err("it has no `request.operation`"),
            Some(_) if !json.get("subResource").str_or_empty().is_empty() => return Ok(None),
            Some("CREATE") => (json.get("object"), None),
            Some("UPDATE") => (json.get("object"), Some(json.get("oldObject"))),
            Some("DELETE") if takes_deletes => (json.get("oldObject"), Some(json.get("oldObject"))),
            Some(_) => return Ok(None),
        };
        if !object.is_object() {
            return Err("its `request.object` is not a map");
        }
        let (group, kind) = match json.at(&["kind", "kind"]).as_str() {
            Some(kind) => (json.at(&["kind", "group"]).str_or_empty(), kind),
            None => (group_of(object.get("apiVersion").str_or_empty()), object.get("kind").str_or_empty()),
        };
        let first_given =
            |a: Json<'a>, b: Json<'a>| a.as_str().filter(|text| !text.is_empty()).unwrap_or(b.str_or_empty());
        let metadata = object.get("metadata");
        let name = first_given(metadata.get("name"), json.get("name"));
        let namespace = match (group, kind) {
            ("", "Namespace") => name,
            _ => first_given(json.get("namespace"), metadata.get("namespace")),
        };
        Ok(Some(Self { json, group, kind, namespace, name, object, old, labels: Labels::of(object) }))
    }

    /// An empty patch to another object in the same namespace.
    pub(crate) fn about(&self, group: &'a str, kind: &'a str, object: Json<'a>) -> Self {
        let name = object.at(&["metadata", "name"]).str_or_empty();
        Self { group, kind, name, object, old: Some(object), labels: Labels::of(object), ..*self }
    }

    pub fn is(&self, group: &str, kind: &str) -> bool {
        self.group == group && self.kind == kind
    }

    pub fn is_namespace(&self) -> bool {
        self.is("", "Namespace")
    }

    /// The object's own `metadata.namespace`, which a Namespace does not have.
    pub fn enclosing_namespace(&self) -> &'a str {
        if self.is_namespace() { "" } else { self.namespace }
    }

    /// The plural name, as `deployments`.
    pub fn resource(&self) -> &'a str {
        self.json.at(&["resource", "resource"]).str_or_empty()
    }

    pub fn uid(&self) -> &'a str {
        self.json.get("uid").str_or_empty()
    }

    /// `None` for Kubewarden's audit scanner, which sends no user.
    pub fn user(&self) -> Option<&'a str> {
        self.json.at(&["userInfo", "username"]).as_str().filter(|name| !name.is_empty())
    }

    /// Whether this is the audit scanner's, which sends stored objects as if they were new.
    pub fn is_audit(&self) -> bool {
        self.old.is_none() && self.user().is_none()
    }

    pub fn user_is_in(&self, group: &str) -> bool {
        self.json.at(&["userInfo", "groups"]).items().any(|item| item.as_str() == Some(group))
    }

    pub fn user_is_in_any(&self, groups: &[&str]) -> bool {
        let mut own: Vec<_> =
            self.json.at(&["userInfo", "groups"]).items().filter_map(Json::as_str).collect();
        own.sort_unstable();
        groups.iter().any(|group| own.binary_search(group).is_ok())
    }

    pub fn is_delete(&self) -> bool {
        self.json.get("operation").as_str() == Some("DELETE")
    }

    pub fn is_dry_run(&self) -> bool {
        self.json.get("dryRun").as_bool() == Some(true)
    }

    /// Empty if the request names none.
    pub fn field_manager(&self) -> &'a str {
        self.json.at(&["options", "fieldManager"]).str_or_empty()
    }

    /// Whether this may be `kubectl rollout undo`. It changes the template and, unlike kubectl's
    /// other commands, names no field manager.
    pub fn may_be_rollback(&self) -> bool {
        const TEMPLATE: &[&str] = &["spec", "template"];
        self.group == "apps"
            && self.field_manager().is_empty()
            && self.old.is_some_and(|old| !old.at(TEMPLATE).same_as(self.object.at(TEMPLATE)))
    }

    /// [`Self::may_be_rollback`], and the API server has put this write down to kubectl.
    pub fn is_rollback(&self) -> bool {
        let entry_on = |object: Json<'a>| {
            object.at(&["metadata", "managedFields"]).items().find(|entry| {
                (entry.get("manager").as_str(), entry.get("operation").as_str())
                    == (Some("kubectl"), Some("Update"))
                    && entry.get("subresource").is_null()
            })
        };
        let is_new =
            |entry: Json<'a>| self.old.and_then(entry_on).is_none_or(|earlier| !earlier.same_as(entry));
        entry_on(self.object).is_some_and(is_new) && self.may_be_rollback()
    }

    /// The generation of the stored object.
    pub fn old_generation(&self) -> Option<u64> {
        self.old?.at(&["metadata", "generation"]).as_number()?.parse().ok()
    }

    /// Judged by the old object, since anyone can write a `deletionTimestamp` on a new one.
    pub fn is_terminating(&self) -> bool {
        self.old.is_some_and(is_being_deleted)
    }

    /// The owner reference that is marked as the controller.
    pub fn controller(&self) -> Option<Json<'a>> {
        let mut owners = self.object.at(&["metadata", "ownerReferences"]).items();
        owners.find(|owner| owner.get("controller").as_bool() == Some(true))
    }

    /// Its Deployment keeps such a ReplicaSet in step, and fights any change to it.
    pub fn is_controlled_replica_set(&self) -> bool {
        self.is("apps", "ReplicaSet") && self.controller().is_some()
    }
}

pub fn annotation<'a>(object: Json<'a>, key: &str) -> Option<&'a str> {
    object.at(&["metadata", "annotations", key]).as_text()
}

/// Each install's version of an annotation, by instance.
pub fn annotations_by_instance<'a>(object: Json<'a>, key: &str) -> impl Iterator<Item = (&'a str, &'a str)> {
    let annotations = object.at(&["metadata", "annotations"]).members();
    annotations.filter_map(move |(found, value)| Some((keys::instance_of(found, key)?, value.as_text()?)))
}

pub fn is_being_deleted(object: Json<'_>) -> bool {
    !object.get("metadata").get("deletionTimestamp").is_null()
}

/// `apps` for `apps/v1`, and empty for `v1`.
pub fn group_of(api_version: &str) -> &str {
    api_version.split_once('/').map_or("", |(group, _)| group)
}
