//! A client that creates pods all the while.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use serde_json::{Value, json};

use crate::control_plane::ControlPlane;
use crate::control_plane::objects::{name_of, object, patched, pod_spec};
use crate::process::{Repeating, eventually};

const PODS: &str = "/api/v1/namespaces/shop/pods";

/// The pool that a pod was given, or why it was refused.
pub type Outcome = Result<Option<String>, String>;

pub struct Traffic {
    _client: Repeating,
    outcomes: Arc<Mutex<Vec<Outcome>>>,
}

/// No scheduler takes it.
pub fn pod(name: &str) -> Value {
    object("v1", "Pod", "shop", name, patched(pod_spec(), json!({ "schedulerName": "none" })))
}

impl Traffic {
    pub fn start(plane: &ControlPlane) -> Self {
        Self::of(plane, pod("traffic"))
    }

    /// Each copy of the pod is deleted before the next is created.
    pub fn of(plane: &ControlPlane, pod: Value) -> Self {
        let (client, outcomes) = (plane.client(), Arc::new(Mutex::new(Vec::new())));
        let seen = Arc::clone(&outcomes);
        let client = Repeating::start(Duration::from_millis(30), move || {
            let created = client.send("POST", PODS, &pod);
            let pool = |pod: &Value| pod["spec"]["nodeSelector"]["pool"].as_str().map(str::to_owned);
            seen.lock().unwrap().push(created.as_ref().map(pool).map_err(String::clone));
            if created.is_ok() {
                client.send("DELETE", &format!("{PODS}/{}", name_of(&pod)), &Value::Null).unwrap();
            }
        });
        Self { _client: client, outcomes }
    }

    /// What became of the pods since the last call. The last of them were created after this call began.
    pub fn outcomes(&self) -> Vec<Outcome> {
        let before = self.outcomes.lock().unwrap().len();
        eventually("more pods are created", || self.outcomes.lock().unwrap().len() > before + 10);
        std::mem::take(&mut self.outcomes.lock().unwrap())
    }

    /// Since the last call, every pod got one of these pools, and the last pod got the last.
    #[track_caller]
    pub fn assert_pools(&self, step: &str, pools: &[Option<&str>]) {
        let outcomes = self.outcomes();
        let is_right =
            |outcome: &&Outcome| outcome.as_ref().is_ok_and(|pool| pools.contains(&pool.as_deref()));
        let wrong: Vec<_> = outcomes.iter().filter(|outcome| !is_right(outcome)).collect();
        assert!(
            wrong.is_empty(),
            "{step}: {} of {} pods went wrong, first {:?}",
            wrong.len(),
            outcomes.len(),
            wrong[0]
        );
        assert_eq!(outcomes.last().unwrap().as_ref().unwrap().as_deref(), *pools.last().unwrap(), "{step}");
        println!("{step}: {} pods", outcomes.len());
    }
}
