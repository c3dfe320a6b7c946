//! Makes one edit to a pod spec in the SDK's usual typed style, and reads no settings.
#![cfg(target_arch = "wasm32")]

use kubewarden_policy_sdk::request::ValidationRequest;
use kubewarden_policy_sdk::wapc_guest::{CallResult, register_function};
use kubewarden_policy_sdk::{accept_request, mutate_pod_spec_from_request, protocol_version_guest};
use serde::{Deserialize, Serialize};

#[derive(Default, Deserialize, Serialize)]
struct Settings {}

fn validate(payload: &[u8]) -> CallResult {
    let request = ValidationRequest::<Settings>::new(payload)?;
    let Some(mut spec) = request.extract_pod_spec_from_object()? else { return accept_request() };
    spec.node_selector.get_or_insert_default().insert("pool".to_owned(), "a".to_owned());
    mutate_pod_spec_from_request(request, spec)
}

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}
