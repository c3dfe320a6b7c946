//! An object, run forward from one due time to the next, as the waker would.

use anyhow::Result;
use serde_json::Value;

use crate::objects::difference::{self, Difference};
use crate::objects::object;
use crate::simulation::chain::{Chain, Outcome};
use crate::simulation::world::World;

#[derive(Clone)]
pub struct Course<'w> {
    world: &'w World,
    chain: &'w Chain,
    pub object: Value,
    pub at: i64,
    /// A refusal is tried again and again, and what follows it is not known.
    is_stuck: bool,
}

pub struct Step {
    pub changes: Vec<Difference>,
    /// Its `changed` has moved into the course.
    pub outcome: Outcome,
}

impl<'w> Course<'w> {
    /// With the wake that brings the object up to date now.
    pub fn start(world: &'w World, object: Value) -> Result<(Self, Step)> {
        Self::start_under(&world.chain, world, object)
    }

    /// [`Self::start`], under other policies than the enforced ones.
    pub fn start_under(chain: &'w Chain, world: &'w World, object: Value) -> Result<(Self, Step)> {
        let mut course = Self { world, chain, object, at: world.now, is_stuck: false };
        let first = course.wake()?;
        Ok((course, first))
    }

    fn wake(&mut self) -> Result<Step> {
        let (mut outcome, mut changes) = (self.world.wake(self.chain, &self.object, self.at)?, Vec::new());
        self.is_stuck = outcome.rejection.is_some();
        if let Some(changed) = outcome.changed.take().filter(|_| !self.is_stuck) {
            changes = difference::between(&self.object, &changed);
            self.object = changed;
        }
        Ok(Step { changes, outcome })
    }

    pub fn next_due(&self) -> Option<i64> {
        object::due_times(&self.object).filter(|due| *due > self.at && !self.is_stuck).min()
    }

    /// `None` if nothing is due before `end`.
    pub fn next_before(&mut self, end: i64) -> Result<Option<Step>> {
        let Some(due) = self.next_due().filter(|due| *due < end) else { return Ok(None) };
        self.at = due;
        self.wake().map(Some)
    }
}
