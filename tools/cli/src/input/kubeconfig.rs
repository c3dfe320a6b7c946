//! Finding the cluster as kubectl does.

use std::env;

use anyhow::Result;
use hyper_util::client::proxy::matcher::Matcher;
use kube::Config;
use kube::config::{KubeConfigOptions, Kubeconfig, KubeconfigError};

use crate::args::ConnectionArgs;

pub async fn load(args: &ConnectionArgs) -> Result<Config> {
    let mut config = find(args).await?;
    if args.as_user.is_some() {
        config.auth_info.impersonate.clone_from(&args.as_user);
        config.auth_info.impersonate_groups = Some(args.as_groups.clone());
    }
    Ok(config)
}

async fn find(args: &ConnectionArgs) -> Result<Config> {
    let options = KubeConfigOptions { context: args.context.clone(), ..KubeConfigOptions::default() };
    let file = match args.kubeconfig.as_ref().map_or_else(read_default, Kubeconfig::read_from) {
        Ok(file) => file,
        Err(error) if args.kubeconfig.is_none() && args.context.is_none() => {
            return Ok(Config::incluster().or(Err(error))?);
        }
        Err(error) => return Err(error.into()),
    };
    let has_own_proxy = names_a_proxy(&file, args.context.as_ref());
    let mut config = Config::from_custom_kubeconfig(file, &options).await?;
    // kube takes `HTTPS_PROXY` for every cluster.
    if !has_own_proxy && is_reached_directly(&config) {
        config.proxy_url = None;
    }
    Ok(config)
}

/// kubectl passes over the files in `KUBECONFIG` that are not there.
fn read_default() -> Result<Kubeconfig, KubeconfigError> {
    let listed = env::var_os("KUBECONFIG").unwrap_or_default();
    let present: Vec<_> = env::split_paths(&listed).filter(|path| path.exists()).collect();
    if present.is_empty() {
        return Kubeconfig::read();
    }
    present.iter().try_fold(Kubeconfig::default(), |merged, path| merged.merge(Kubeconfig::read_from(path)?))
}

fn names_a_proxy(file: &Kubeconfig, context: Option<&String>) -> bool {
    let context =
        file.contexts.iter().find(|one| Some(&one.name) == context.or(file.current_context.as_ref()));
    let name = context.and_then(|context| Some(&context.context.as_ref()?.cluster));
    let cluster = file.clusters.iter().find(|one| Some(&one.name) == name);
    cluster.and_then(|one| one.cluster.as_ref()?.proxy_url.as_ref()).is_some_and(|url| !url.is_empty())
}

/// By `NO_PROXY`, and always on loopback.
fn is_reached_directly(config: &Config) -> bool {
    let Some(proxy) = &config.proxy_url else { return true };
    let exempt = env::var("NO_PROXY").or_else(|_| env::var("no_proxy")).unwrap_or_default();
    let matcher = Matcher::builder().all(proxy.to_string()).no(format!("{exempt},localhost,127.0.0.0/8,::1"));
    // The matcher takes `*` only for names, and kubectl for addresses too.
    exempt.trim() == "*" || matcher.build().intercept(&config.cluster_url).is_none()
}
