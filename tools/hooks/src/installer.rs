//! The tool that applies the chart.

use kube::api::ObjectMeta;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Installer {
    #[default]
    Helm,
    Flux,
    ArgoCd,
}

impl Installer {
    pub fn that_made(object: &ObjectMeta) -> Self {
        let is_tracked =
            object.annotations.iter().flatten().any(|(key, _)| key == "argocd.argoproj.io/tracking-id");
        let has_manager = |prefix: &str| {
            let mut managers =
                object.managed_fields.iter().flatten().filter_map(|entry| entry.manager.as_ref());
            managers.any(|manager| manager.starts_with(prefix))
        };
        if is_tracked || has_manager("argocd") {
            Self::ArgoCd
        } else if has_manager("helm-controller") {
            Self::Flux
        } else {
            Self::Helm
        }
    }
}
