//! `wherewhen import`.
//!
//! Each tool's module works out at which minutes of the week that tool acts, and on what. `time` writes those
//! minutes as hours, `rules` merges what is equal, and `print` gives the values or the policy.
//! What does not come across exactly goes into the `Findings`.

pub mod downscaler;
mod findings;
mod ics;
mod keda;
mod kinds;
pub mod kube_green;
mod print;
mod restore;
mod rules;
mod selection;
mod source;
mod time;

use std::io::Write;

use anyhow::Result;

use crate::args::import::Tool;
use findings::Findings;

/// Whether everything was carried over exactly.
pub fn run(tool: &Tool, out: &mut dyn Write, notes: &mut dyn Write) -> Result<bool> {
    let mut findings = Findings::default();
    let result = match tool {
        Tool::KubeGreen(args) => kube_green::import(args, &mut findings, notes),
        Tool::Downscaler(args) => downscaler::import(args, &mut findings, notes),
        Tool::Keda(args) => keda::import(args, &mut findings, notes),
        Tool::Ics(args) => ics::import(args, &mut findings),
    };
    findings.write(notes)?;
    out.write_all(result?.as_bytes())?;
    Ok(findings.is_exact())
}
