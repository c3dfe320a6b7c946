//! A write, as the API server describes it to a policy.

use std::rc::Rc;

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::input::documents::text_at;
use crate::input::kinds::Resource;

pub struct Request<'a> {
    pub object: &'a Value,
    /// The object's JSON.
    pub text: Rc<str>,
    /// The stored object's JSON, which makes this an UPDATE.
    pub old: Option<Rc<str>>,
    pub resource: Resource,
    pub user: &'a str,
    pub uid: String,
}

/// An AdmissionRequest, but for its two objects.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Attributes<'a> {
    uid: &'a str,
    operation: &'a str,
    name: &'a str,
    namespace: &'a str,
    user_info: UserInfo<'a>,
    kind: GroupVersionKind<'a>,
    resource: GroupVersionResource<'a>,
}

#[derive(Serialize)]
struct UserInfo<'a> {
    username: &'a str,
}

#[derive(Serialize)]
struct GroupVersionKind<'a> {
    group: &'a str,
    version: &'a str,
    kind: &'a str,
}

#[derive(Serialize)]
struct GroupVersionResource<'a> {
    group: &'a str,
    version: &'a str,
    resource: &'a str,
}

impl Request<'_> {
    pub fn operation(&self) -> &'static str {
        if self.old.is_some() { "UPDATE" } else { "CREATE" }
    }

    fn group_and_version(&self) -> (&str, &str) {
        let api_version = text_at(self.object, "/apiVersion");
        api_version.split_once('/').unwrap_or(("", api_version))
    }

    /// `settings` and `object` are JSON already. The object is as the earlier policies have left it.
    pub(super) fn payload(&self, settings: &str, object: &str) -> Result<String> {
        let (group, version) = self.group_and_version();
        let attributes = serde_json::to_string(&Attributes {
            uid: &self.uid,
            operation: self.operation(),
            name: text_at(self.object, "/metadata/name"),
            namespace: text_at(self.object, "/metadata/namespace"),
            user_info: UserInfo { username: self.user },
            kind: GroupVersionKind { group, version, kind: text_at(self.object, "/kind") },
            resource: GroupVersionResource { group, version, resource: &self.resource.plural },
        })?;
        let unclosed = attributes.strip_suffix('}').unwrap_or_default();
        let old = self.old.as_deref().unwrap_or("null");
        Ok(format!(r#"{{"settings":{settings},"request":{unclosed},"oldObject":{old},"object":{object}}}}}"#))
    }

    pub(super) fn for_webhooks(&self) -> wherewhen_installed::Request<'_> {
        let (group, version) = self.group_and_version();
        wherewhen_installed::Request {
            operation: Some(self.operation()),
            group: Some(group),
            version: Some(version),
            plural: &self.resource.plural,
            is_namespaced: Some(self.resource.is_namespaced),
        }
    }
}
