//! What every part of a decision goes by.

use wherewhen_shared::Context;
use wherewhen_shared::rules::Evaluation;

use crate::kinds::Layout;
use crate::limits::Limits;
use crate::settings::Floors;

#[derive(Clone, Copy)]
pub struct Scene<'r, 'a> {
    /// Only the fields that can be written on this object.
    pub layout: &'r Layout<'r>,
    pub evaluation: &'r Evaluation<'a, Floors<'a>>,
    pub limits: &'r Limits<'r>,
    /// Unix seconds.
    pub now: i64,
    pub context: &'r Context<'a>,
}
