//! What a policy is: a way to read its settings, and a pure decision.

use crate::cluster::Kind;
use crate::context::Context;
use crate::input::{Faults, Input};
use crate::json::Edits;

pub trait Policy {
    type Settings<'a>;

    const NAME: &'static str;
    /// Its top-level settings keys, in groups. The driver adds `onError` and `mode`.
    const KEYS: &'static [&'static [&'static str]];
    /// Whether it takes `mode: verify`.
    const VERIFIES: bool = false;
    const ON_ERROR: OnError = OnError::Reject;
    /// Whether it sees updates to objects that are being deleted. Otherwise they pass untouched.
    const GUARDS_TERMINATING: bool = false;

    /// Runs on every request, so it leaves the bodies of scoped rules for later.
    fn read_settings<'a>(input: Input<'a, '_>) -> Self::Settings<'a>;

    /// Notes the faults in what [`Self::read_settings`] left for later.
    fn check_rules<'a>(settings: &Self::Settings<'a>, input: Input<'a, '_>);

    /// The kinds that these settings can make it read from the cluster.
    fn reads<'a>(settings: &Self::Settings<'a>) -> Vec<Kind<'a>>;

    /// A warning that every response carries.
    fn notice(_settings: &Self::Settings<'_>) -> Option<String> {
        None
    }

    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop>;
}

/// What a failed cluster read does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Reject,
    Admit,
}

/// To admit the object, with these edits if there are any.
pub struct Decision<'a> {
    pub edits: Edits<'a>,
    /// What the edits do and why. They become the `decision` audit annotation.
    pub reasons: Vec<String>,
}

impl<'a> Decision<'a> {
    pub fn unchanged(context: &Context<'a>) -> Self {
        Self { edits: Edits::new(context.request.object), reasons: Vec::new() }
    }
}

/// Why a decision ended early.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Reject(String),
    /// `onError` decides what follows.
    ReadFailed(String),
}

impl Stop {
    pub fn reject(message: impl Into<String>) -> Self {
        Self::Reject(message.into())
    }

    pub fn invalid_settings(faults: Faults) -> Self {
        Self::Reject(format!("the policy's settings are not valid: {faults}"))
    }
}
