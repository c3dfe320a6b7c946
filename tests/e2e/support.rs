use serde_json::Value;
use wherewhen_tests::control_plane::{ControlPlane, Release};
use wherewhen_tests::process::eventually;
use wherewhen_tests::yaml;

/// Both time policies, with rule objects as their only rules.
pub fn time_values() -> Value {
    yaml(
        "policies:
          time-window-annotator:
            enabled: true
            settings: {allowedPrefixes: [example.com/], rulesFrom: {apiVersion: @/v1alpha1, kind: AnnotationScheduleRule}}
          scheduled-scaler:
            enabled: true
            settings: {maximum: {replicas: 50}, rulesFrom: {apiVersion: @/v1alpha1, kind: ScheduledScaling}}",
    )
}

pub fn with_waker(plane: ControlPlane, values: &Value) -> Release {
    let mut release = Release::install(plane, values);
    release.start_waker();
    release
}

/// Waits until the field at a JSON pointer has this value.
#[track_caller]
pub fn reaches(plane: &ControlPlane, object: &str, pointer: &str, value: impl Into<Value>) {
    let value = value.into();
    eventually(&format!("{object} has {value} at {pointer}"), || {
        let found = plane.get(object);
        !found.is_null() && *found.pointer(pointer).unwrap_or(&Value::Null) == value
    });
}
