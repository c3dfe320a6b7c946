//! `wherewhen forecast`.

mod capacity;
mod csv;
mod outlook;
mod size;
mod text;

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::rc::Rc;

use anyhow::{Result, bail, ensure};
use serde_json::Value;
use wherewhen_shared::admission::Standing;
use wherewhen_shared::schedule::DAY;
use wherewhen_shared::schedule::instant::format_utc;
use wherewhen_shared::text::{keys, limits};

use crate::args::{ForecastArgs, Format};
use crate::clock;
use crate::input::packed::unpack_all;
use crate::objects::object::{self, ObjectId};
use crate::output::style::progress;
use crate::output::words::{Data, Time};
use crate::simulation::caveats::{Caveat, Pairs, Track};
use crate::simulation::chain::{Outcome, PolicyTrace, Remark};
use crate::simulation::course::{Course, Step};
use crate::simulation::freezes;
use crate::simulation::world::World;
use capacity::{Capacity, Prices, Sizes};
use outlook::{Change, Collision, Forecast, FreezeIn, Refusal, Warning};
use size::Size;

/// Of all objects together.
const MOST_WAKES: usize = 1_000_000;

struct Run<'w> {
    world: &'w World,
    end: i64,
    wakes: usize,
    changes: Vec<Change>,
    refusals: Vec<Refusal>,
    /// By the object, and the words without their numbers: a warning that comes each night has other times in it.
    warnings: BTreeMap<(ObjectId, String), Warning>,
    pairs: Pairs,
    collisions: BTreeMap<[String; 3], (Time, BTreeSet<ObjectId>)>,
}

pub fn run(args: &ForecastArgs, out: &mut dyn Write, notes: &mut dyn Write) -> Result<()> {
    let world = World::open(&args.survey.source, args.survey.all_namespaces, notes)?;
    if !world.has_policies() {
        bail!("a forecast needs the policies: {}", world.gaps().join("; "));
    }
    for policy in world.monitored_policies() {
        world.add_gap(format!(
            "policy {} is left out, since it is in monitor mode; give it with -p to count it",
            policy.name
        ));
    }
    world.missing_namespace()?.into_iter().for_each(|missing| world.add_gap(missing));
    let objects = world.survey(args.survey.selector.as_ref())?;
    let end = world.now + i64::from(args.days) * DAY;
    let mut run = Run {
        world: &world,
        end,
        wakes: 0,
        changes: Vec::new(),
        refusals: Vec::new(),
        warnings: BTreeMap::new(),
        pairs: Pairs::default(),
        collisions: BTreeMap::new(),
    };
    let mut sizes = Vec::new();
    for object in progress(objects.len()).wrap_iter(unpack_all(objects)) {
        sizes.extend(run.follow(object)?);
    }
    run.changes.sort_by_key(|change| change.at);
    let collision = |([policy, rule, outranked_by], (first, objects)): ([String; 3], _)| Collision {
        policy,
        rule,
        outranked_by,
        first,
        objects,
    };
    let caveats = run.pairs.caveats().into_iter();
    let caveats = caveats.map(|Caveat { at, object, message, .. }| Warning { at, object, message });
    let mut warnings: Vec<_> = run.warnings.into_values().chain(caveats).collect();
    warnings.sort_by_key(|warning| warning.at);
    let prices = args.core_price.or(args.gib_price).map(|_| Prices {
        core: args.core_price.unwrap_or_default(),
        gib: args.gib_price.unwrap_or_default(),
    });
    let forecast = Forecast {
        from: Time(world.now),
        to: Time(end),
        simulates_the_past: args.survey.source.at.is_some_and(|at| at < clock::now()),
        changes: run.changes,
        freezes: freezes_before(end, &world)?,
        refusals: run.refusals,
        warnings,
        collisions: run.collisions.into_iter().map(collision).collect(),
        capacity: Capacity::of(&sizes, world.now..end, &world.zone, prices),
        missing: world.gaps(),
    };
    match args.survey.source.output {
        Format::Json => return Data::Json.write(out, &forecast),
        Format::Yaml => return Data::Yaml.write(out, &forecast),
        Format::Csv => csv::write(out, &forecast.capacity)?,
        Format::Text => text::write(out, &forecast, &world.zone)?,
    }
    if forecast.simulates_the_past {
        writeln!(
            notes,
            "note: this runs today's objects and rules through the past, and is no record of what happened then"
        )?;
    }
    world.write_gaps(notes)
}

/// Namespaces that are frozen alike share an entry.
fn freezes_before(end: i64, world: &World) -> Result<Vec<FreezeIn>> {
    let mut alike: BTreeMap<_, Vec<_>> = BTreeMap::new();
    if !world.gates.is_empty() {
        for namespace in world.namespaces()? {
            for freeze in freezes::up_to(end - 1, &namespace, None, world)? {
                alike.entry(freeze).or_default().push(namespace.clone());
            }
        }
    }
    Ok(alike.into_iter().map(|(freeze, namespaces)| FreezeIn { namespaces, freeze }).collect())
}

fn in_force(outcome: &Outcome) -> BTreeSet<String> {
    let rules = outcome.traces.iter().flat_map(|traced| &traced.trace.rules);
    rules.filter(|rule| rule.standing.is_in_force()).map(|rule| rule.rule.clone()).collect()
}

impl Run<'_> {
    /// Gives its sizes, if it is a workload or an autoscaler.
    fn follow(&mut self, stored: Value) -> Result<Option<Sizes>> {
        let id = Rc::new(ObjectId::of(&stored));
        let listed = object::installs(&stored).into_iter().flat_map(|install| install.rules_in_force());
        let mut before: BTreeSet<_> = listed.map(str::to_owned).collect();
        let (mut course, first) = Course::start(self.world, stored)?;
        let mut sizes = Sizes::new(&self.as_its_owner_has_it(&course.object)?);
        let mut track = Track::of(&course.object);
        let mut wake = Some(first);
        while let Some(Step { changes, outcome }) = wake {
            let (at, now) = (Time(course.at), in_force(&outcome));
            if let Some(sizes) = sizes.as_mut().filter(|sizes| !changes.is_empty() || sizes.steps.is_empty())
            {
                sizes.steps.extend(Size::of(&course.object).map(|size| (course.at, size)));
            }
            if !changes.is_empty() {
                let (opened, closed) =
                    (now.difference(&before).cloned().collect(), before.difference(&now).cloned().collect());
                self.changes.push(Change { at, object: Rc::clone(&id), fields: changes, opened, closed });
            }
            track.add(course.at, &course.object, &outcome);
            self.note_trouble(outcome, &id, at);
            self.wakes += 1;
            ensure!(
                self.wakes <= MOST_WAKES,
                "the objects are due more than the limit of {} times; give fewer --days, or one namespace with -n",
                limits::spelled(MOST_WAKES)
            );
            (before, wake) = (now, course.next_before(self.end)?);
        }
        self.pairs.insert(track);
        Ok(sizes)
    }

    /// A suspension makes the policies give every value back.
    fn as_its_owner_has_it(&self, object: &Value) -> Result<Value> {
        if !object::is_held(object) {
            return Ok(object.clone());
        }
        // A longer one might be over a policy's maximumSuspension.
        let soon = format_utc(self.world.now + 1);
        let suspended = object::annotated(object, keys::SUSPEND_UNTIL, Some(&soon));
        Ok(self.world.update(&suspended, object)?.changed.unwrap_or(suspended))
    }

    fn note_trouble(&mut self, outcome: Outcome, id: &ObjectId, at: Time) {
        for PolicyTrace { policy, trace } in outcome.traces {
            for rule in trace.rules {
                if let Standing::Outranked { by } = rule.standing {
                    let (first, objects) = self
                        .collisions
                        .entry([policy.clone(), rule.rule, by])
                        .or_insert((at, BTreeSet::new()));
                    *first = at.min(*first);
                    objects.insert(id.clone());
                }
            }
        }
        for Remark { message, .. } in outcome.warnings {
            let words = message.replace(|c: char| c.is_ascii_digit(), "");
            self.warnings.entry((id.clone(), words)).or_insert(Warning { at, object: id.clone(), message });
        }
        self.refusals.extend(outcome.rejection.map(|remark| Refusal {
            at,
            object: id.clone(),
            policy: remark.policy,
            message: remark.message,
        }));
    }
}
