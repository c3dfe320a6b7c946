//! The moments at which a hook runs.

use clap::ValueEnum;

#[derive(Clone, Copy, ValueEnum)]
pub enum Stage {
    /// Refuse bad settings, and prepare what the rollout needs
    Before,
    /// Wait for the rollout, restore what no policy is sent any more, and remove what has been replaced
    After,
    /// Restore every object, and remove the policies and their webhooks
    Uninstall,
    /// The same for Argo CD, once it has begun to delete the release
    Finalize,
}
