//! Writers that no freeze stops. Only the authenticated user counts: anyone can write an owner reference.

use wherewhen_shared::contract::{Fields, Schema};
use wherewhen_shared::fields;
use wherewhen_shared::kubernetes::request::Request;
use wherewhen_shared::reading::Input;
use wherewhen_shared::text::{limits, names};

pub const CONTROLLER_MANAGER: &str = "system:kube-controller-manager";
/// How the user name of each service account of `kube-system` begins.
pub const IN_KUBE_SYSTEM: &str = "system:serviceaccount:kube-system:";

const FIELDS: Fields = fields! {
    /// User names.
    "users": writers(),
    /// Group names.
    "groups": writers(),
    /// Each as `NAMESPACE/NAME`.
    "serviceAccounts": writers(),
};

pub fn writers() -> Schema {
    Schema::text().list().at_most(limits::WRITERS)
}

/// A list of users or groups. Their names are the authenticator's, and may hold any sign.
pub fn read_writers<'a>(list: Input<'a, '_>) -> Vec<&'a str> {
    let is_named = |name: &str| if name.trim().is_empty() { Err("a name is not empty") } else { Ok(()) };
    if list.is_within(limits::WRITERS, "names") { list.list(|item| item.name(is_named)) } else { Vec::new() }
}

pub fn is_kubernetes_itself(request: &Request<'_>) -> bool {
    request.user().is_some_and(|user| user == CONTROLLER_MANAGER || user.starts_with(IN_KUBE_SYSTEM))
}

#[derive(Default)]
pub struct Exempt<'a> {
    users: Vec<&'a str>,
    groups: Vec<&'a str>,
    service_accounts: Vec<(&'a str, &'a str)>,
}

impl<'a> Exempt<'a> {
    pub fn schema() -> Schema {
        Schema::object(&[FIELDS])
    }

    pub fn read(input: Input<'a, '_>) -> Self {
        let Some(input) = input.object(&[FIELDS.keys]) else { return Self::default() };
        let accounts = input.get("serviceAccounts");
        let is_usable = accounts.is_within(limits::WRITERS, "names");
        Self {
            users: read_writers(input.get("users")),
            groups: read_writers(input.get("groups")),
            service_accounts: if is_usable {
                accounts.list(|item| item.parsed(service_account))
            } else {
                Vec::new()
            },
        }
    }

    pub fn covers(&self, request: &Request<'_>) -> bool {
        let Some(user) = request.user() else { return false };
        let account = user.strip_prefix("system:serviceaccount:").and_then(|account| account.split_once(':'));
        self.users.contains(&user)
            || account.is_some_and(|account| self.service_accounts.contains(&account))
            || request.user_is_in_any(&self.groups)
    }
}

fn service_account(text: &str) -> Result<(&str, &str), &'static str> {
    let is_valid =
        |(namespace, name): &(&str, &str)| names::namespace(namespace).and(names::object_name(name)).is_ok();
    text.split_once('/')
        .filter(is_valid)
        .ok_or("is not a service account; write NAMESPACE/NAME, as cnpg-system/cnpg-manager")
}
