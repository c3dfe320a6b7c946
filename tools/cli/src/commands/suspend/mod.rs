//! `wherewhen suspend` and `resume`.

mod awake_rule;

use std::io::Write;

use anyhow::{Context, Result, bail, ensure};
use serde::Serialize;
use serde_json::Value;
use wherewhen_shared::contract::Resource;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::keys::SUSPEND_UNTIL;
use wherewhen_shared::text::message::quote;

use crate::args::{EndArgs, HeldArgs, LabelSelector};
use crate::input::documents::to_yaml;
use crate::input::live::Forbidden;
use crate::input::packed::unpack_all;
use crate::objects::difference::{self, Difference};
use crate::objects::object::{self, ObjectId, annotation};
use crate::output::words::{Data, Time, differences};
use crate::simulation::related;
use crate::simulation::world::World;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Written {
    object: ObjectId,
    suspended_until: Option<Time>,
    changes: Vec<Difference>,
    /// Why the write has not had its effect.
    problem: Option<String>,
    #[serde(skip)]
    stored: Value,
}

/// With no `end`, it resumes. Gives whether every write has had its effect.
pub fn run(
    args: &HeldArgs,
    end: Option<&EndArgs>,
    out: &mut dyn Write,
    notes: &mut dyn Write,
) -> Result<bool> {
    let world = World::open(&args.source, false, notes)?;
    let until = end.map(|end| end.resolve(world.now, &world.zone)).transpose()?;
    if let Some(latest) = world.latest_suspension().filter(|latest| until > Some(*latest)) {
        let latest = Time(latest).seen_from(world.now, &world.zone);
        bail!(
            "that is longer than the policies' maximumSuspension, so it would count for nothing; the latest end is {latest}"
        );
    }
    let written = match (args.object.as_slice(), &args.selector, &args.source.namespace) {
        (_, Some(selector), _) => by_label(selector, until, &world, notes)?,
        ([], None, Some(namespace)) => in_namespace(namespace, until, &world, notes)?,
        (words, None, _) => match world.find(words)? {
            namespace
                if ObjectId::of(&namespace).kind == Resource::NAMESPACE.kind
                    && !object::is_held(&namespace) =>
            {
                in_namespace(&ObjectId::of(&namespace).name, until, &world, notes)?
            }
            object => on_object(object, until, &world, notes)?,
        },
    };
    if let Some(data) = Data::asked_for(args.source.output) {
        data.write(out, &written)?;
    } else if world.live.is_none() {
        writeln!(notes, "note: no file is changed; these are the objects as they would be stored")?;
        written.iter().try_for_each(|one| anyhow::Ok(write!(out, "---\n{}", to_yaml(&one.stored)?)?))?;
    } else {
        written.iter().try_for_each(|one| write_line(out, one, &world))?;
    }
    if world.has_refusals() {
        world.write_gaps(notes)?;
        let state = if until.is_some() { "asleep or held" } else { "suspended" };
        writeln!(notes, "error: what could not be listed may still be {state}")?;
    }
    Ok(!world.has_refusals() && written.iter().all(|one| one.problem.is_none()))
}

fn write_line(out: &mut dyn Write, written: &Written, world: &World) -> Result<()> {
    let until = written.suspended_until.map(|until| until.seen_from(world.now, &world.zone));
    let done = match (until, written.object.kind == awake_rule::KIND.kind) {
        (Some(until), false) => format!("suspended until {until}"),
        (None, false) => "resumed".to_owned(),
        (Some(until), true) => format!("keeps the namespace awake until {until}"),
        (None, true) => "deleted".to_owned(),
    };
    let colon = if written.changes.is_empty() { "" } else { ": " };
    match &written.problem {
        Some(problem) => writeln!(out, "{}: {problem}", written.object)?,
        None => writeln!(out, "{} {done}{colon}{}", written.object, differences(&written.changes))?,
    }
    Ok(())
}

fn on_object(asked: Value, until: Option<i64>, world: &World, notes: &mut dyn Write) -> Result<Vec<Written>> {
    let id = ObjectId::of(&asked);
    let chosen = concerned(related::with_autoscalers(asked, world)?, until, world)?;
    if chosen.is_empty() {
        world.write_gaps(notes)?;
        ensure!(
            until.is_none(),
            "no time rule is for {id} or its autoscaler, so there is nothing to suspend; see wherewhen explain {}",
            id.as_arguments()
        );
        writeln!(notes, "note: {id} is not suspended")?;
    }
    if until.is_none()
        && !id.namespace.is_empty()
        && object::suspended_until(&world.namespace_object(&id.namespace), world.now).is_some()
    {
        writeln!(
            notes,
            "note: its whole namespace is suspended; end that with wherewhen resume -n {}",
            id.namespace
        )?;
    }
    Ok(chosen.iter().map(|object| write_or_tell(object, until, world)).collect())
}

fn by_label(
    selector: &LabelSelector,
    until: Option<i64>,
    world: &World,
    notes: &mut dyn Write,
) -> Result<Vec<Written>> {
    let chosen = each_concerned(unpack_all(world.survey(Some(selector))?).collect(), until, world)?;
    if chosen.is_empty() && !world.has_refusals() {
        ensure!(
            until.is_none(),
            "no time rule is for any object with those labels, so there is nothing to suspend"
        );
        writeln!(notes, "note: nothing with those labels is suspended")?;
    }
    Ok(chosen.iter().map(|object| write_or_tell(object, until, world)).collect())
}

fn in_namespace(
    name: &str,
    until: Option<i64>,
    world: &World,
    notes: &mut dyn Write,
) -> Result<Vec<Written>> {
    let mut timed = world.chain.policies().filter(|policy| policy.is_timed()).peekable();
    let is_heeded = world.knows_all_policies()
        && timed.peek().is_some()
        && timed.all(|policy| policy.settings().get("namespaceOverrides").as_bool() == Some(true));
    let mut namespace = world.namespace_object(name);
    if let Some(members) = namespace.as_object_mut() {
        members.extend([
            ("apiVersion".to_owned(), "v1".into()),
            ("kind".to_owned(), Resource::NAMESPACE.kind.into()),
        ]);
    }
    let mut written = Vec::new();
    let is_concerned =
        if until.is_some() { is_heeded } else { annotation(&namespace, SUSPEND_UNTIL).is_some() };
    let mut refusal = None;
    if is_concerned {
        match write(&namespace, until, world) {
            Ok(done) if until.is_some() => return Ok(vec![done]),
            Ok(done) => written.push(done),
            Err(error) if error.is::<Forbidden>() && until.is_some() => refusal = Some(error),
            Err(error) => return Err(error),
        }
    }
    let of_rule = |stored: Value| Written {
        object: ObjectId::of(&stored),
        suspended_until: until.map(Time),
        changes: Vec::new(),
        problem: None,
        stored,
    };
    // Whoever may not read the policies is unlikely to have the right to annotate a Namespace.
    let is_namespace_admin = refusal.is_some() || !world.has_policies();
    match until {
        Some(until) if is_namespace_admin => {
            if let Some(rule) = awake_rule::set(name, until, world) {
                writeln!(
                    notes,
                    "note: this ends only sleep; to hold off a floor or a ceiling too, suspend that object"
                )?;
                return Ok(vec![of_rule(rule)]);
            }
        }
        Some(_) => {}
        None => written.extend(awake_rule::remove(name, world)?.map(of_rule)),
    }
    if let Some(error) = refusal {
        writeln!(notes, "note: each object is suspended in place of the Namespace: {error}")?;
    }
    let mut objects: Vec<_> = unpack_all(world.survey_in(Some(name))?).collect();
    if !world.knows_all_policies() {
        objects.extend(world.marked_in_other_kinds(name)?);
        if !world.has_refusals() {
            world.write_gaps(notes)?;
        }
    }
    let objects = each_concerned(objects, until, world)?;
    ensure!(
        until.is_none() || !objects.is_empty() || world.has_refusals(),
        "no time rule is for any object in namespace {}, so there is nothing to suspend",
        quote(name)
    );
    written.extend(objects.iter().map(|object| write_or_tell(object, until, world)));
    if written.is_empty() {
        writeln!(notes, "note: nothing in namespace {name} is suspended")?;
    }
    Ok(written)
}

/// Each is judged by itself, where [`concerned`] chooses between a workload and its autoscalers.
fn each_concerned(objects: Vec<Value>, until: Option<i64>, world: &World) -> Result<Vec<Value>> {
    let chosen = objects.into_iter().map(|object| concerned(vec![object], until, world));
    Ok(chosen.collect::<Result<Vec<_>>>()?.concat())
}

/// To suspend: those that a rule holds, or will before `until`, or else at any time. To resume: those that are suspended.
fn concerned(mut objects: Vec<Value>, until: Option<i64>, world: &World) -> Result<Vec<Value>> {
    objects.retain(|object| !object::is_passive(object));
    let is_suspended = |object: &Value| annotation(object, SUSPEND_UNTIL).is_some();
    let Some(until) = until else { return Ok(objects.into_iter().filter(is_suspended).collect()) };
    let (mut soon, mut later) = (Vec::new(), Vec::new());
    for stored in objects {
        let settled = world.wake(&world.chain, &stored, world.now)?.changed;
        let states = || [Some(&stored), settled.as_ref()].into_iter().flatten();
        if states().all(|state| object::timed_installs(state).next().is_none()) {
            continue;
        }
        let is_soon =
            states().any(|state| object::is_held(state) || object::due_times(state).any(|due| due < until));
        if is_soon || is_suspended(&stored) { soon.push(stored) } else { later.push(stored) }
    }
    Ok(if soon.is_empty() { later } else { soon })
}

/// One failure must not hide the writes that were made.
fn write_or_tell(object: &Value, until: Option<i64>, world: &World) -> Written {
    write(object, until, world).unwrap_or_else(|error| Written {
        object: ObjectId::of(object),
        suspended_until: object::suspended_until(object, world.now).map(Time),
        changes: Vec::new(),
        problem: Some(format!("not changed: {error:#}")),
        stored: object.clone(),
    })
}

fn write(object: &Value, until: Option<i64>, world: &World) -> Result<Written> {
    let (id, value) = (ObjectId::of(object), until.map(format_utc));
    let stored = match &world.live {
        Some(live) => {
            let kind =
                world.catalog.get(&id.group, &id.kind).context("the cluster does not have its kind")?;
            live.annotate(kind, object, &[(SUSPEND_UNTIL, value.as_deref())])?
        }
        None => {
            let sent = object::annotated(object, SUSPEND_UNTIL, value.as_deref());
            let outcome = world.update(&sent, object)?;
            if let Some(rejection) = outcome.rejection {
                bail!("policy {} refuses: {}", rejection.policy, rejection.message);
            }
            outcome.changed.unwrap_or(sent)
        }
    };
    let is_unheeded = until.is_some() && world.live.is_some() && object::is_held(&stored);
    Ok(Written {
        object: id,
        suspended_until: until.map(Time),
        changes: difference::between(object, &stored),
        problem: is_unheeded.then(|| {
            "the annotation is set, but no policy gave the values back; once the policy server answers, the waker does".to_owned()
        }),
        stored,
    })
}
