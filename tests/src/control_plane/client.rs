//! A Kubernetes client, for what kubectl is too slow for.

use std::path::{Path, PathBuf};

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
    kubeconfig: PathBuf,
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
        Self { runtime: handle, kube, kubeconfig: kubeconfig.to_owned() }
    }

    /// `PATCH` is a merge patch, and `APPLY` a server-side apply. The error is the API server's message.
    pub fn send(&self, verb: &str, path: &str, body: &Value) -> Result<Value, String> {
        let (method, content_type, query) = match verb {
            "PATCH" => ("PATCH", "application/merge-patch+json", ""),
            "APPLY" => ("PATCH", "application/apply-patch+yaml", "?fieldManager=test&force=true"),
            _ => (verb, "application/json", ""),
        };
        let request = ureq::http::Request::builder().method(method).uri(format!("{path}{query}"));
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request = request.header("content-type", content_type).body(body).unwrap();
        self.runtime.block_on(self.kube.request(request)).map_err(|error| match error {
            kube::Error::Api(status) => status.message,
            other => other.to_string(),
        })
    }

    pub fn read(&self, path: &str) -> Result<Value, String> {
        self.send("GET", path, &Value::Null)
    }

    pub fn items(&self, path: &str) -> Result<Vec<Value>, String> {
        Ok(self.read(path)?["items"].as_array().cloned().unwrap_or_default())
    }

    /// A file in the control plane's folder.
    pub fn file(&self, name: &str) -> PathBuf {
        self.kubeconfig.with_file_name(name)
    }

    /// The certificate for loopback and its key.
    pub fn loopback_identity(&self) -> [Vec<u8>; 2] {
        ["tls.crt", "tls.key"].map(|name| std::fs::read(self.file(name)).unwrap())
    }

    /// Writes a kubeconfig for a service account.
    pub fn kubeconfig_for(&self, namespace: &str, account: &str, file: &str) -> Result<PathBuf, String> {
        let path = format!("/api/v1/namespaces/{namespace}/serviceaccounts/{account}/token");
        let token = self.send("POST", &path, &json!({ "spec": { "expirationSeconds": 10_800 } }))?;
        let mut config: Value = serde_json::from_slice(&std::fs::read(&self.kubeconfig).unwrap()).unwrap();
        config["users"][0]["user"]["token"] = token["status"]["token"].clone();
        std::fs::write(self.file(file), config.to_string()).unwrap();
        Ok(self.file(file))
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
