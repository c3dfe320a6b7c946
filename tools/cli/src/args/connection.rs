//! The flags that choose a cluster and a user, as kubectl has them.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct ConnectionArgs {
    /// The kubeconfig file [default: $KUBECONFIG, or ~/.kube/config]
    #[arg(long, value_name = "FILE")]
    pub kubeconfig: Option<PathBuf>,
    /// The kubeconfig's context to use
    #[arg(long, value_name = "NAME")]
    pub context: Option<String>,
    /// The user or service account to impersonate
    #[arg(long = "as", value_name = "USER")]
    pub as_user: Option<String>,
    /// A group to impersonate; it may be given several times
    #[arg(long = "as-group", value_name = "GROUP", requires = "as_user")]
    pub as_groups: Vec<String>,
}

impl ConnectionArgs {
    /// These conflict with a flag that gives files in place of a cluster.
    pub const FLAGS: [&str; 3] = ["kubeconfig", "context", "as_user"];

    pub fn is_given(&self) -> bool {
        self.kubeconfig.is_some() || self.context.is_some() || self.as_user.is_some()
    }
}
