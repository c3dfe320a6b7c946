//! Where `preview`, `check` and `timeline` get their policies and objects.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;

use crate::args::PolicyArgs;
use crate::input::documents::{self, Document, Inputs};
use crate::input::live::Live;
use crate::input::policies::{self, AdmissionPolicy};

pub struct Sources {
    pub policies: Vec<AdmissionPolicy>,
    /// All that `-p` gives.
    pub policy_files: Vec<Document>,
    /// All that `--cluster` gives.
    pub files: Inputs,
    pub live: Option<Arc<Live>>,
}

impl Sources {
    /// With `-p` alone these commands need no cluster, as in a pipeline.
    pub fn open(args: &PolicyArgs, cluster: &[PathBuf], notes: &mut dyn Write) -> Result<Self> {
        let policy_files = documents::load_with_notes(&args.policies, notes)?;
        let files = documents::load_packed(cluster, notes)?;
        let needs_cluster = args.connection.is_given() || args.policies.is_empty() && cluster.is_empty();
        let live = needs_cluster.then(|| Live::connect(&args.connection, "or give the policies with -p"));
        let live = live.transpose()?.map(Arc::new);
        let policies = if args.policies.is_empty() {
            policies::installed(live.as_deref(), &files.definitions)?
        } else {
            policies::recognise(&policy_files, notes)?
        };
        Ok(Self { policies, policy_files, files, live })
    }
}
