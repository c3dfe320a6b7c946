//! Makes the host calls in its settings, ignores the answers and accepts: what any policy that reads the cluster costs.
#![cfg(target_arch = "wasm32")]

use std::collections::BTreeMap;

use kubewarden_policy_sdk::wapc_guest::{CallResult, host_call, register_function};
use kubewarden_policy_sdk::{accept_request, protocol_version_guest};

/// Each operation, and its request.
type Calls = BTreeMap<String, String>;

fn validate(payload: &[u8]) -> CallResult {
    // The settings come last. Parsing the request to reach them would flatter what this is compared with.
    let (_, rest) = str::from_utf8(payload)?.rsplit_once(r#""hostCalls":"#).ok_or("no hostCalls")?;
    let calls: Calls =
        serde_json::Deserializer::from_str(rest).into_iter().next().ok_or("no hostCalls")??;
    for (operation, request) in calls {
        host_call("kubewarden", "kubernetes", &operation, request.as_bytes())?;
    }
    accept_request()
}

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}
