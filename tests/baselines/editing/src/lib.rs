//! Adds a node selector to a pod's text, and checks nothing: what any policy that changes an object costs.
#![cfg(target_arch = "wasm32")]

use kubewarden_policy_sdk::protocol_version_guest;
use kubewarden_policy_sdk::wapc_guest::{CallResult, register_function};
use serde::de::IgnoredAny;

fn validate(payload: &[u8]) -> CallResult {
    let (_, rest) = str::from_utf8(payload)?.split_once(r#""object":"#).ok_or("no object")?;
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<IgnoredAny>();
    values.next().ok_or("no object")??;
    let object = rest.get(..values.byte_offset()).ok_or("no object")?;
    let edited = object.replacen(r#""spec":{"#, r#""spec":{"nodeSelector":{"pool":"a"},"#, 1);
    Ok(format!(r#"{{"accepted":true,"mutated_object":{edited}}}"#).into_bytes())
}

#[unsafe(no_mangle)]
pub extern "C" fn wapc_init() {
    register_function("validate", validate);
    register_function("validate_settings", |_| Ok(br#"{"valid":true}"#.to_vec()));
    register_function("protocol_version", protocol_version_guest);
}
