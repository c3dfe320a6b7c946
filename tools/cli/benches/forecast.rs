//! `wherewhen forecast` for 5,000 objects and 14 days, beside one `preview` of them.

use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use wherewhen::{Cli, documents};

const OBJECTS: usize = 5_000;
const ROUNDS: usize = 5;

/// The example's sleeping Deployment and its floored HPA in turn, so that each object changes twice on every weekday.
fn write_inputs(policy_file: &str, objects_file: &str) -> Result<()> {
    let example = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/first-rule");
    let policy = std::fs::read_to_string(format!("{example}/policy.yaml"))?;
    std::fs::write(policy_file, policy.replace(", name: web}", "}\n        selector: {}"))?;
    let ruled = documents::load(&[format!("{example}/manifests.yaml").into()])?.split_off(1);
    let mut text = String::new();
    for (document, number) in ruled.iter().cycle().zip(0..OBJECTS) {
        let mut object = document.object.clone();
        if let Some(name) = object.pointer_mut("/metadata/name") {
            *name = format!("object-{number}").into();
        }
        text += &format!("---\n{}", documents::to_yaml(&object)?);
    }
    Ok(std::fs::write(objects_file, text)?)
}

fn main() -> Result<()> {
    let [policy, objects] =
        ["policy", "objects"].map(|name| format!("{}/forecast-{name}.yaml", env!("CARGO_TARGET_TMPDIR")));
    write_inputs(&policy, &objects)?;
    let contenders = ["preview", "forecast --days=14", "forecast --days=14 -o json"];
    let mut times = contenders.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for (command, times) in contenders.iter().zip(&mut times) {
            let inputs = ["--at=2027-03-24T10:00:00Z", "-p", &policy, "-f", &objects];
            let cli = Cli::parse_from(["wherewhen"].into_iter().chain(command.split(' ')).chain(inputs));
            let begun = Instant::now();
            ensure!(wherewhen::run(&cli, &mut Vec::new(), &mut Vec::new())?, "something was rejected");
            times.push(begun.elapsed());
        }
    }
    let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    for (name, median) in contenders.iter().zip(medians) {
        println!("{name}: {median:.0?}, {:.1} of one preview", median.div_duration_f64(medians[0]));
    }
    Ok(())
}
