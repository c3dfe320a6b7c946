//! A Kubernetes client, for what kubectl is too slow for.

use std::path::Path;

use futures::{StreamExt, stream};
use kube::api::{
    Api, ApiResource, DynamicObject, GroupVersionKind, ListParams, Patch, PatchParams, PostParams,
};
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::{Value, json};
use tokio::runtime::{Builder, Handle};
use wherewhen::kinds::Kinds;
use wherewhen_shared::kubernetes::cluster::{Cluster, Query};

const AT_A_TIME: usize = 8;

#[derive(Clone)]
pub struct Client {
    runtime: Handle,
    kube: kube::Client,
}

impl Client {
    pub fn new(kubeconfig: &Path) -> Self {
        let runtime = Builder::new_current_thread().enable_all().build().unwrap();
        let kube = runtime.block_on(async {
            let config = kube::Config::from_custom_kubeconfig(
                Kubeconfig::read_from(kubeconfig).unwrap(),
                &KubeConfigOptions::default(),
            )
            .await;
            kube::Client::try_from(config.unwrap()).unwrap()
        });
        let handle = runtime.handle().clone();
        std::thread::spawn(move || runtime.block_on(std::future::pending::<()>()));
        Self { runtime: handle, kube }
    }

    fn api(&self, api_version: &str, kind: &str, namespace: Option<&str>) -> Api<DynamicObject> {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        let plural = Kinds::default().resource(api_version, kind).plural;
        let resource =
            ApiResource::from_gvk_with_plural(&GroupVersionKind::gvk(group, version, kind), &plural);
        match namespace {
            Some(namespace) => Api::namespaced_with(self.kube.clone(), namespace, &resource),
            None => Api::all_with(self.kube.clone(), &resource),
        }
    }

    fn each(&self, objects: &[Value], act: impl AsyncFn(Api<DynamicObject>, &Value)) {
        let api = |object: &Value| {
            self.api(
                object["apiVersion"].as_str().unwrap(),
                object["kind"].as_str().unwrap(),
                object["metadata"]["namespace"].as_str(),
            )
        };
        self.runtime.block_on(
            stream::iter(objects).for_each_concurrent(AT_A_TIME, |object| act(api(object), object)),
        );
    }

    pub fn create_all(&self, objects: &[Value]) {
        self.each(objects, async |api, object| {
            drop(
                api.create(&PostParams::default(), &serde_json::from_value(object.clone()).unwrap())
                    .await
                    .unwrap(),
            )
        });
    }

    /// An empty patch to each, eight at a time.
    pub fn touch_all(&self, objects: &[Value]) {
        self.each(objects, async |api, object| {
            api.patch_metadata(
                object["metadata"]["name"].as_str().unwrap(),
                &PatchParams::default(),
                &Patch::Merge(json!({})),
            )
            .await
            .unwrap();
        });
    }
}

impl Cluster for Client {
    fn list(&self, query: Query<'_>) -> Result<String, String> {
        let options =
            ListParams { label_selector: query.label_selector.map(str::to_owned), ..ListParams::default() };
        let list = self
            .runtime
            .block_on(self.api(query.kind.api_version, query.kind.kind, query.namespace).list(&options));
        list.map(|list| json!(list).to_string()).map_err(|error| error.to_string())
    }

    fn get(&self, query: Query<'_>, name: &str) -> Result<Option<String>, String> {
        let object = self
            .runtime
            .block_on(self.api(query.kind.api_version, query.kind.kind, query.namespace).get_opt(name));
        object.map(|object| object.map(|object| json!(object).to_string())).map_err(|error| error.to_string())
    }
}
