//! Runs a policy module the way Kubewarden does: on the same crates, in a fresh instance for each
//! call, and within the same time limit.

mod callbacks;
mod metered;

use std::path::Path;
use std::sync::LazyLock;
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use wapc::WapcHost;
use wasmtime_provider::wasmtime::{self, Cache, CacheConfig, Config, Engine};
use wasmtime_provider::{
    EpochDeadlines, ResourceLimits, WasmtimeEngineProviderBuilder, WasmtimeEngineProviderPre,
};

pub use callbacks::SharedCluster;
pub use metered::Metered;

const TICK: Duration = Duration::from_millis(100);
/// Kubewarden's 2 s.
const DEADLINES: EpochDeadlines = EpochDeadlines { wapc_init: 20, wapc_func: 20 };

static ENGINE: LazyLock<Result<Engine, String>> = LazyLock::new(|| {
    let mut config = Config::new();
    // Without a cache directory, modules are compiled on each run.
    config.epoch_interruption(true).cache(Cache::new(CacheConfig::new()).ok());
    let engine = Engine::new(&config).map_err(|error| error.to_string())?;
    let ticking = engine.clone();
    std::thread::spawn(move || {
        loop {
            std::thread::sleep(TICK);
            ticking.increment_epoch();
        }
    });
    Ok(engine)
});

#[derive(Clone)]
pub struct Module {
    compiled: wasmtime::Module,
    linked: WasmtimeEngineProviderPre,
}

impl Module {
    pub fn load(path: &Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read the module {}", path.display()))?;
        let engine = ENGINE.as_ref().map_err(|cause| anyhow!("cannot start wasmtime: {cause}"))?;
        let compiled = wasmtime::Module::new(engine, bytes)
            .map_err(|error| anyhow!("{} is not a wasm module: {error}", path.display()))?;
        Self::link(compiled, None)
    }

    /// The same module, which traps if its memory would grow past `bytes`.
    pub fn with_memory_cap(&self, bytes: usize) -> Result<Self> {
        Self::link(self.compiled.clone(), Some(bytes))
    }

    fn link(compiled: wasmtime::Module, max_memory_size: Option<usize>) -> Result<Self> {
        let builder =
            WasmtimeEngineProviderBuilder::new().engine(compiled.engine().clone()).module(compiled.clone());
        let linked = builder
            .enable_resource_limits(ResourceLimits { max_memory_size, ..ResourceLimits::default() })
            .build_pre()?;
        Ok(Self { compiled, linked })
    }

    /// An error means that the module trapped, ran out of time or does not know the operation.
    pub fn call(&self, operation: &str, payload: &[u8], cluster: SharedCluster) -> Result<Vec<u8>> {
        self.call_observed(operation, payload, cluster, |_, _| {})
    }

    /// [`Self::call`], which shows `observe` each host call's operation and request.
    pub fn call_observed(
        &self,
        operation: &str,
        payload: &[u8],
        cluster: SharedCluster,
        observe: impl Fn(&str, &[u8]) + Send + Sync + 'static,
    ) -> Result<Vec<u8>> {
        let answer = move |_: u64, _: &str, namespace: &str, operation: &str, query: &[u8]| {
            observe(operation, query);
            Ok(callbacks::answer(&*cluster, namespace, operation, query)?.into_bytes())
        };
        let instance = self.linked.rehydrate(Some(DEADLINES))?;
        Ok(WapcHost::new(Box::new(instance), Some(Box::new(answer)))?.call(operation, payload)?)
    }
}
