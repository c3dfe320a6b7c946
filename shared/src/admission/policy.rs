//! What a policy is: a way to read its settings, and a pure decision.

use super::context::Context;
use super::decision::Decision;
use super::refusal::Refusal;
use crate::contract::{Family, RecordSpec, RequestChange};
use crate::kubernetes::cluster::Kind;
use crate::reading::Input;
use crate::text::Stop;

/// What becomes of a request that a policy could not decide on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OnError {
    Reject,
    Admit,
}

/// A Kubewarden policy. `tests/sample` is a whole one, with rules and records.
///
/// ```
/// use wherewhen_shared::admission::driver;
/// use wherewhen_shared::kubernetes::cluster::{Kind, Snapshot};
/// use wherewhen_shared::reading::Input;
/// use wherewhen_shared::{Context, Decision, Policy, Refusal};
///
/// struct NamesItsTeam;
///
/// impl Policy for NamesItsTeam {
///     type Settings<'a> = &'a str;
///     const NAME: &'static str = "names-its-team";
///     const KEYS: &'static [&'static [&'static str]] = &[&["label"]];
///
///     fn read_settings<'a>(input: Input<'a, '_>) -> &'a str {
///         input.get("label").required().text().unwrap_or_default()
///     }
///
///     fn check_rules<'a>(_: &Self::Settings<'a>, _: Input<'a, '_>) {}
///
///     fn reads<'a>(_: &Self::Settings<'a>) -> Vec<Kind<'a>> {
///         Vec::new()
///     }
///
///     fn review<'a>(label: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
///         match context.request.labels.get(label) {
///             Some(_) => Ok(Decision::unchanged(context)),
///             None => Err(Refusal::Denied(format!("add the label {label}"))),
///         }
///     }
/// }
///
/// let payload = br#"{"settings": {"label": "team"}, "request": {"operation": "CREATE", "object": {}}}"#;
/// let response = driver::validate::<NamesItsTeam>(payload, &Snapshot::default(), 0);
/// assert!(String::from_utf8_lossy(&response).contains("add the label team"));
/// ```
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
    /// Whether it sees deletions. Otherwise they pass.
    const CHECKS_DELETES: bool = false;

    /// The annotations in which it keeps owners' values. It then takes `instance` and `objectSelector`.
    const RECORDS: Option<RecordSpec> = Family::spec(Self::FAMILY);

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

    /// The decision on one request, which depends on nothing but the arguments. Every policy implements this.
    fn review<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Refusal> {
        Ok(Self::decide(settings, context)?)
    }

    /// For the waker's savings metrics. It runs only on the waker's dry runs.
    fn request_change<'a>(_settings: &Self::Settings<'a>, _context: &Context<'a>) -> Option<RequestChange> {
        None
    }

    // Policies that were written for an earlier release give these two, in place of `RECORDS` and `review`.
    #[doc(hidden)]
    const FAMILY: Option<Family> = None;

    #[doc(hidden)]
    fn decide<'a>(settings: &Self::Settings<'a>, context: &Context<'a>) -> Result<Decision<'a>, Stop> {
        Ok(Self::review(settings, context)?)
    }
}
