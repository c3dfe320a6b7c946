//! A cluster, through the user's kubeconfig. Only `suspend`, `resume` and `unfreeze` write to it.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use kube::Client;
use kube::api::{DeleteParams, GetParams, ListParams, Patch, PatchParams};
use kube::core::Request;
use serde_json::{Value, json};
use tokio::runtime::Runtime;
use wherewhen_shared::text::message::one_line;

use crate::args::ConnectionArgs;
use crate::input::catalog::{Catalog, Served};
use crate::input::documents::text_at;
use crate::input::json_text::{children, member};
use crate::input::kinds::Resource;
use crate::input::kubeconfig;
use crate::input::packed::Packed;
use crate::objects::object::{ObjectId, installs};

/// Flux leaves it alone, as it does not kubectl.
const FIELD_MANAGER: &str = "wherewhen";
const PAGE: u32 = 1_000;

/// Every object of one kind, by namespace and name.
type WholeList = BTreeMap<(String, String), Packed>;
type WholeLists = BTreeMap<(String, String), Option<Arc<WholeList>>>;

/// The API server's refusal, after which a command may go on with less.
#[derive(Debug)]
pub struct Forbidden(String);

impl fmt::Display for Forbidden {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}; ask for that permission, or use another --context", self.0)
    }
}

impl std::error::Error for Forbidden {}

pub struct Live {
    client: Client,
    runtime: Runtime,
    address: String,
    /// How the command does without a cluster, as the end of an error.
    way_round: &'static str,
    /// By apiVersion and kind, with `None` for a list that failed. Only [`Self::for_all_namespaces`] keeps them.
    whole_lists: Option<Mutex<WholeLists>>,
    pub catalog: Catalog,
    pub namespace: String,
}

impl Live {
    pub fn connect(args: &ConnectionArgs, way_round: &'static str) -> Result<Self> {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let unusable = |error: anyhow::Error| {
            anyhow!("found no cluster: {error}; give --kubeconfig and --context, {way_round}")
        };
        let mut config = runtime.block_on(kubeconfig::load(args)).map_err(unusable)?;
        config.connect_timeout = Some(Duration::from_secs(10));
        config.read_timeout = Some(Duration::from_secs(60));
        let (address, namespace) = (config.cluster_url.to_string(), config.default_namespace.clone());
        let client =
            runtime.block_on(async { Client::try_from(config) }).map_err(|error| unusable(error.into()))?;
        let mut live = Self {
            client,
            runtime,
            address,
            way_round,
            whole_lists: None,
            catalog: Catalog::default(),
            namespace,
        };
        live.catalog = live.discover()?;
        Ok(live)
    }

    /// For a command that reads every namespace and writes nothing: each kind is listed once, which answers all reads of it.
    pub fn for_all_namespaces(self) -> Self {
        Self { whole_lists: Some(Mutex::default()), ..self }
    }

    fn whole_list(&self, kind: &Served) -> Option<Arc<WholeList>> {
        let mut lists = self.whole_lists.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner);
        let list = lists.entry((kind.api_version.clone(), kind.kind.clone())).or_insert_with(|| {
            let mut list = WholeList::new();
            let keep = |object: Value| {
                let ObjectId { namespace, name, .. } = ObjectId::of(&object);
                list.insert((namespace, name), Packed::of(&object));
            };
            // The narrower read that follows may be allowed, or else tells the cause.
            self.visit_pages(kind, None, keep).ok()?;
            Some(Arc::new(list))
        });
        list.clone()
    }

    fn wait<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<Option<T>> {
        match self.runtime.block_on(request) {
            Ok(answer) => Ok(Some(answer)),
            Err(kube::Error::Api(status)) => {
                match (status.code, one_line(&status.message, 1000).into_owned()) {
                    (404, _) => Ok(None),
                    (401, _) => Err(anyhow!(
                        "the cluster at {} does not accept your credentials; log in again",
                        self.address
                    )),
                    (403, message) => Err(Forbidden(message).into()),
                    (_, message) => Err(anyhow!("the cluster refused: {message}")),
                }
            }
            Err(error) => Err(anyhow!(
                "cannot reach the cluster at {}: {}; check --context and your connection, {}",
                self.address,
                anyhow::Error::new(error).root_cause(),
                self.way_round
            )),
        }
    }

    fn discover(&self) -> Result<Catalog> {
        let core = self.wait(self.client.list_core_api_versions_aggregated())?;
        let named = self.wait(self.client.list_api_groups_aggregated())?;
        let mut catalog = Catalog::default();
        for group in core.into_iter().chain(named).flat_map(|list| list.items) {
            let name = group.metadata.and_then(|metadata| metadata.name).unwrap_or_default();
            for version in group.versions {
                let api_version = format!("{name}/{}", version.version.unwrap_or_default());
                for resource in version.resources {
                    let kind = resource.response_kind.and_then(|kind| kind.kind);
                    let Some((kind, plural)) = kind.zip(resource.resource) else { continue };
                    if resource.verbs.iter().any(|verb| verb == "list") {
                        catalog.add(Served {
                            api_version: api_version.trim_start_matches('/').to_owned(),
                            kind,
                            resource: Resource {
                                plural,
                                is_namespaced: resource.scope.as_deref() == Some("Namespaced"),
                            },
                            short_names: resource.short_names,
                        });
                    }
                }
            }
        }
        anyhow::ensure!(
            !catalog.all().is_empty(),
            "{} is no Kubernetes API server of 1.30 or later; check --context",
            self.address
        );
        Ok(catalog)
    }

    pub fn get(&self, kind: &Served, namespace: Option<&str>, name: &str) -> Result<Option<Value>> {
        // It would be read as a further part of the address.
        if name.contains(['/', '?', '#', '%', ' ']) || name.starts_with('.') {
            return Ok(None);
        }
        if let Some(list) = self.whole_list(kind) {
            let namespace = namespace.filter(|_| kind.resource.is_namespaced).unwrap_or_default();
            return Ok(list.get(&(namespace.to_owned(), name.to_owned())).map(Packed::unpack));
        }
        let request = requests(kind, namespace).get(name, &GetParams::default())?;
        Ok(self.wait(self.client.request(request))?.map(|object| tidy(object, kind)))
    }

    pub fn list(&self, kind: &Served, namespace: Option<&str>) -> Result<Vec<Packed>> {
        let namespace = namespace.filter(|_| kind.resource.is_namespaced);
        if let Some(list) = self.whole_list(kind) {
            let from_first = list.range((namespace.unwrap_or_default().to_owned(), String::new())..);
            let within = from_first.take_while(|((own, _), _)| namespace.is_none_or(|name| name == own));
            return Ok(within.map(|(_, object)| object.clone()).collect());
        }
        let mut objects = Vec::new();
        self.visit_pages(kind, namespace, |object| objects.push(Packed::of(&object)))?;
        Ok(objects)
    }

    fn visit_pages(
        &self,
        kind: &Served,
        namespace: Option<&str>,
        mut visit: impl FnMut(Value),
    ) -> Result<()> {
        let mut params = ListParams::default().limit(PAGE);
        loop {
            let page = self.wait(self.client.request_text(requests(kind, namespace).list(&params)?))?;
            let page = page.with_context(|| {
                format!("the cluster does not serve {} ({})", kind.kind, kind.api_version)
            })?;
            let part = |key| {
                member(page.trim(), key)
                    .with_context(|| format!("the cluster's list of {} has no {key}", kind.resource.plural))
            };
            for item in children(part("items")?) {
                visit(tidy(serde_json::from_str(item)?, kind));
            }
            match text_at(&serde_json::from_str(part("metadata")?)?, "/continue") {
                "" => return Ok(()),
                token => params = params.continue_token(token),
            }
        }
    }

    /// Sets or removes annotations, and gives the object as it is then stored.
    pub fn annotate(&self, kind: &Served, object: &Value, changes: &[(&str, Option<&str>)]) -> Result<Value> {
        let [namespace, name] = ["/metadata/namespace", "/metadata/name"].map(|at| text_at(object, at));
        let patch = Patch::Merge(
            json!({ "metadata": { "annotations": changes.iter().copied().collect::<Value>() } }),
        );
        let params = PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
        let stored =
            self.wait(self.client.request(requests(kind, Some(namespace)).patch(name, &params, &patch)?))?;
        Ok(tidy(stored.context("it has been deleted meanwhile")?, kind))
    }

    /// Creates an object with this `spec`, or gives it that, and returns it as it is then stored.
    pub fn apply(&self, kind: &Served, namespace: &str, name: &str, spec: Value) -> Result<Value> {
        let object = json!({ "apiVersion": kind.api_version, "kind": kind.kind, "metadata": { "name": name }, "spec": spec });
        let params = PatchParams::apply(FIELD_MANAGER).force();
        let request = requests(kind, Some(namespace)).patch(name, &params, &Patch::Apply(object))?;
        self.wait(self.client.request(request))?.context("its namespace is not there")
    }

    pub fn delete(&self, kind: &Served, namespace: &str, name: &str) -> Result<()> {
        let request = requests(kind, Some(namespace)).delete(name, &DeleteParams::default())?;
        self.wait(self.client.request::<Value>(request)).map(drop)
    }
}

fn requests(kind: &Served, namespace: Option<&str>) -> Request {
    let root = if kind.group().is_empty() { "api" } else { "apis" };
    let within = namespace.filter(|_| kind.resource.is_namespaced).map(|name| format!("namespaces/{name}/"));
    Request::new(format!(
        "/{root}/{}/{}{}",
        kind.api_version,
        within.unwrap_or_default(),
        kind.resource.plural
    ))
}

/// A list's items do not say their type. `managedFields` is large, and matters only where a policy has left something.
fn tidy(mut object: Value, kind: &Served) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.insert("apiVersion".to_owned(), kind.api_version.as_str().into());
        members.insert("kind".to_owned(), kind.kind.as_str().into());
    }
    if installs(&object).is_empty()
        && let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut)
    {
        metadata.remove("managedFields");
    }
    object
}
