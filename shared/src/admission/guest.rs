//! The waPC entry points. They exist on wasm only, so that native programs can link several policies.

/// Makes the crate a Kubewarden module for this [`Policy`](crate::Policy).
#[macro_export]
macro_rules! export_policy {
    ($policy:ty) => {
        #[cfg(target_arch = "wasm32")]
        #[allow(unsafe_code, reason = "the host looks this function up by name")]
        #[unsafe(no_mangle)]
        pub extern "C" fn wapc_init() {
            $crate::guest::register::<$policy>();
        }
    };
}

#[cfg(target_arch = "wasm32")]
#[doc(hidden)]
pub fn register<P: super::policy::Policy>() {
    use std::time::{SystemTime, UNIX_EPOCH};

    use super::driver;
    use crate::kubernetes::cluster::Host;

    wapc_guest::register_function("validate", |payload| {
        let now = SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |elapsed| elapsed.as_secs());
        Ok(driver::validate::<P>(payload, &Host, now.cast_signed()))
    });
    wapc_guest::register_function("validate_settings", |payload| Ok(driver::validate_settings::<P>(payload)));
    wapc_guest::register_function("protocol_version", kubewarden_policy_sdk::protocol_version_guest);
}
