//! A simulated cluster: it sends objects through the real policies, at any time.

pub mod caveats;
pub mod chain;
pub mod cluster;
pub mod course;
pub mod engine;
pub mod freezes;
pub mod monitoring;
pub mod overrides;
pub mod pods;
pub mod related;
pub mod request;
pub mod world;
