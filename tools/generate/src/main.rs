//! Writes the files that follow from the policies' contracts. The Makefile runs it from the
//! repository's root.

mod catalog;
mod crd;
mod json_schema;
mod manual;
mod metadata;
mod output;
mod questions;
mod values;

use anyhow::Result;
use clap::Parser;
use wherewhen_shared::contract::Contract;

use output::Output;

const CHART: &str = "charts/wherewhen";

#[derive(Parser)]
struct Cli {
    /// Write nothing, and fail if a file is stale
    #[arg(long)]
    check: bool,
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let mut policies: Vec<(&str, Contract)> =
        wherewhen_linked::ALL.iter().map(|known| (known.linked.name, (known.contract)())).collect();
    policies.sort_by_key(|(_, contract)| contract.order);

    let mut output = Output::default();
    output.yaml(format!("{CHART}/files/catalog.yaml"), &catalog::of(&policies))?;
    output.text(format!("{CHART}/values.schema.json"), format!("{:#}\n", values::schema(&policies)?));
    output.section(format!("{CHART}/values.yaml"), ("# ", ""), &values::defaults(&policies))?;
    for (name, contract) in &policies {
        output.yaml(format!("policies/{name}/metadata.yml"), &metadata::of(name, contract))?;
        output.yaml(format!("policies/{name}/questions-ui.yml"), &questions::of(&contract.settings))?;
        output.section(
            format!("policies/{name}/README.md"),
            ("<!-- ", " -->"),
            &manual::settings_list(&contract.settings),
        )?;
        if let Some(objects) = &contract.rule_objects {
            output.yaml(format!("{CHART}/crds/{}.yaml", objects.resource.plural), &crd::of(objects))?;
        }
    }
    if cli.check { output.check() } else { output.write() }
}
