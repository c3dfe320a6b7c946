//! The Service in front of the policy server's pods.

use std::sync::RwLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub type Endpoint = Box<dyn Fn(&str, &[u8]) -> Option<String> + Send + Sync>;

/// Each request goes to the next pod, so a rollout mixes old and new as badly as it can.
#[derive(Default)]
pub struct Service {
    endpoints: RwLock<Vec<(String, Endpoint)>>,
    turn: AtomicUsize,
}

impl Service {
    pub fn add(&self, pod: &str, endpoint: Endpoint) {
        self.endpoints.write().unwrap().push((pod.to_owned(), endpoint));
    }

    /// Waits for the requests in flight.
    pub fn retain(&self, stays: impl Fn(&str) -> bool) {
        self.endpoints.write().unwrap().retain(|(pod, _)| stays(pod));
    }

    pub fn answer(&self, path: &str, body: &[u8]) -> Option<String> {
        let endpoints = self.endpoints.read().unwrap();
        let turn = self.turn.fetch_add(1, Ordering::Relaxed).checked_rem(endpoints.len())?;
        endpoints[turn].1(path, body)
    }
}

/// A policy server that speaks plain HTTP on loopback.
pub fn forward_to(port: u16) -> Endpoint {
    let agent: ureq::Agent = ureq::Agent::config_builder().proxy(None).build().into();
    Box::new(move |path, body| {
        let request = agent.post(format!("http://127.0.0.1:{port}{path}")).content_type("application/json");
        request.send(body).ok()?.body_mut().read_to_string().ok()
    })
}
