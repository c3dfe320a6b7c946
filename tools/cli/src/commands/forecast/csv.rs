//! A forecast's totals by namespace, for a spreadsheet.

use std::io::Write;

use anyhow::Result;

use super::capacity::{Amount, Balance, Capacity, Totals};

/// A namespace's name needs no quotes, unless a file has given one that Kubernetes would refuse.
fn cell(text: &str) -> String {
    if wherewhen_shared::text::names::namespace(text).is_ok() {
        text.to_owned()
    } else {
        format!("\"'{}\"", text.replace('"', "\"\""))
    }
}

fn columns(Balance { saved, added }: &Balance) -> Vec<(String, f64)> {
    let mut columns = Vec::new();
    for (side, Totals { cpu_hours, memory_gib_hours, cost }) in [("saved", saved), ("added", added)] {
        for (of, amount) in
            [("cpu_hours", Some(*cpu_hours)), ("memory_gib_hours", Some(*memory_gib_hours)), ("cost", *cost)]
        {
            if let Some(Amount { least, most }) = amount {
                columns.extend([(format!("{side}_{of}_least"), least), (format!("{side}_{of}_most"), most)]);
            }
        }
    }
    columns
}

pub fn write(out: &mut dyn Write, capacity: &Capacity) -> Result<()> {
    let titles: Vec<_> = columns(&capacity.all).into_iter().map(|(title, _)| title).collect();
    writeln!(out, "namespace,{}", titles.join(","))?;
    for (namespace, balance) in &capacity.namespaces {
        let amounts: Vec<_> =
            columns(balance).into_iter().map(|(_, amount)| format!("{:.3}", amount.abs())).collect();
        writeln!(out, "{},{}", cell(namespace), amounts.join(","))?;
    }
    Ok(())
}
