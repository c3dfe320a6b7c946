//! Turns built modules and their `metadata.yml` into release files. The Makefile runs it from the
//! repository's root.

mod artifacthub;
mod files;
mod krew;
mod metadata;
mod modules;
mod rancher;
mod sbom;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, Subcommand};

use metadata::Package;

#[derive(Parser)]
struct Cli {
    /// The project's public repository; empty while it has none
    #[arg(long, default_value = "")]
    source_url: String,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Annotate the built modules, and write their OCI annotations, SBOM and checksums
    Modules { built: PathBuf, dist: PathBuf },
    /// Write a chart for each policy, for Rancher's picker
    Rancher {
        #[arg(long)]
        registry: String,
        folder: PathBuf,
    },
    /// Write the checksums and the krew manifest for the CLI's archives in a folder
    Krew { folder: PathBuf },
    /// Write what follows from the version and each metadata.yml: artifacthub/ and the chart's version
    Generate {
        #[arg(long)]
        registry: String,
        /// Write nothing, and fail if a file is stale
        #[arg(long)]
        check: bool,
    },
}

fn main() -> Result<()> {
    let cli = Cli::parse();
    let packages = Package::load_all(Some(cli.source_url.as_str()).filter(|url| !url.is_empty()))?;
    match cli.command {
        Command::Modules { built, dist } => modules::write_all(&packages, &built, &dist),
        Command::Rancher { registry, folder } => rancher::write_all(&packages, &registry, &folder),
        Command::Krew { folder } => krew::write_all(&folder, &cli.source_url),
        Command::Generate { registry, check } => artifacthub::generate(&packages, &registry, check),
    }
}
