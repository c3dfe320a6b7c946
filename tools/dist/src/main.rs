//! Turns built modules and their `metadata.yml` into release files. The Makefile runs it from the
//! repository's root.

mod artifacthub;
mod metadata;
mod modules;
mod sbom;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use clap::{Parser, Subcommand};

use metadata::Package;

const VERSION: &str = env!("CARGO_PKG_VERSION");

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
        Command::Generate { registry, check } => artifacthub::generate(&packages, &registry, check),
    }
}

fn read(path: impl AsRef<Path>) -> Result<String> {
    let path = path.as_ref();
    // A checkout with CRLF must give the same modules.
    Ok(std::fs::read_to_string(path)
        .with_context(|| format!("cannot read {}", path.display()))?
        .replace("\r\n", "\n"))
}

/// Leaves an identical file alone, and never shows a reader half of a new one.
fn write(path: &Path, contents: &[u8]) -> Result<()> {
    if std::fs::read(path).is_ok_and(|existing| existing == contents) {
        return Ok(());
    }
    let partial = path.with_extension("partial");
    let written = path
        .parent()
        .map_or(Ok(()), std::fs::create_dir_all)
        .and_then(|()| std::fs::write(&partial, contents));
    written
        .and_then(|()| std::fs::rename(&partial, path))
        .with_context(|| format!("cannot write {}", path.display()))
}
