//! What a policy is: a way to read its settings, and a pure decision.

use super::context::Context;
use super::decision::Decision;
use super::on_error::OnError;
use crate::contract::Family;
use crate::kubernetes::cluster::Kind;
use crate::reading::Input;
use crate::text::Stop;

pub trait Policy {
    type Settings<'a>;

    const NAME: &'static str;
    /// Its top-level settings keys, in groups. The driver adds its own.
    const KEYS: &'static [&'static [&'static str]];
    /// Whether it takes `mode: verify`.
    const VERIFIES: bool = false;
    const ON_ERROR: OnError = OnError::Reject;
    /// Whether it sees updates to objects that are being deleted. Otherwise they pass untouched.
    const GUARDS_TERMINATING: bool = false;

    /// The annotations in which it keeps owners' values. It then takes `instance` and `objectSelector`.
    const FAMILY: Option<Family> = None;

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
