//! `wherewhen preview` on 5,000 manifests under all five policies, beside only parsing and printing them.

use std::hint::black_box;
use std::time::Instant;

use anyhow::{Result, ensure};
use clap::Parser;
use wherewhen::{Cli, documents};

const MANIFESTS: usize = 5_000;
const ROUNDS: usize = 5;
const EXAMPLES: [&str; 5] =
    ["argocd-clusters", "data-residency", "node-pools", "karpenter-business-hours", "weekday-peaks"];

/// The first manifest of each example in turn, so that a policy changes every one, or its pods.
fn write_manifests(examples: &str, file: &str) -> Result<()> {
    let firsts = EXAMPLES.iter().map(|name| {
        Ok(documents::load(&[format!("{examples}/{name}/manifests.yaml").into()])?.swap_remove(0).object)
    });
    let mut text = String::new();
    for (mut object, number) in firsts.collect::<Result<Vec<_>>>()?.into_iter().cycle().zip(0..MANIFESTS) {
        let is_named_by_rule = object.get("kind").is_some_and(|kind| kind == "HorizontalPodAutoscaler");
        if !is_named_by_rule && let Some(name) = object.pointer_mut("/metadata/name") {
            *name = format!("object-{number}").into();
        }
        text += &format!("---\n{}", documents::to_yaml(&object)?);
    }
    Ok(std::fs::write(file, text)?)
}

fn main() -> Result<()> {
    let (examples, file) = (
        concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples"),
        concat!(env!("CARGO_TARGET_TMPDIR"), "/manifests.yaml"),
    );
    write_manifests(examples, file)?;
    let preview = |format: &str| {
        let cluster = format!("--cluster={examples}/argocd-clusters/cluster.yaml");
        let flags = ["wherewhen", "preview", "--at=2027-03-24T10:00:00Z", "-f", file, "-o", format, &cluster]
            .map(str::to_owned);
        let policies = EXAMPLES.map(|name| format!("--policies={examples}/{name}/policy.yaml"));
        ensure!(
            wherewhen::run(
                &Cli::parse_from(flags.into_iter().chain(policies)),
                &mut Vec::new(),
                &mut Vec::new()
            )?,
            "something was rejected"
        );
        Ok(())
    };
    let parse_and_print = || {
        documents::load(&[file.into()])?
            .iter()
            .try_for_each(|document| documents::to_yaml(&document.object).map(|text| drop(black_box(text))))
    };
    let contenders: [(&str, &dyn Fn() -> Result<()>); 4] = [
        ("parse and print", &parse_and_print),
        ("-o yaml", &|| preview("yaml")),
        ("-o diff", &|| preview("diff")),
        ("-o json", &|| preview("json")),
    ];

    let mut times = contenders.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        for ((_, run), times) in contenders.iter().zip(&mut times) {
            let begun = Instant::now();
            run()?;
            times.push(begun.elapsed());
        }
    }
    let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
    for ((name, _), median) in contenders.iter().zip(medians) {
        println!("{name}: {median:.0?}, {:.2} of parsing and printing", median.div_duration_f64(medians[0]));
    }
    Ok(())
}
