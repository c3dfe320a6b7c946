//! Counts the instructions that a module spends on a request. Unlike a time, the count repeats.

use std::path::Path;

use anyhow::{Context, Result, anyhow};
use wasmtime_provider::wasmtime::{
    self, Cache, CacheConfig, Caller, Config, Engine, Extern, InstancePre, Linker, Store,
};

use crate::callbacks::{self, SharedCluster};

const OPERATION: &str = "validate";
const TANK: u64 = 100_000_000_000;

/// The messages of one waPC call.
struct Exchange {
    payload: Vec<u8>,
    cluster: SharedCluster,
    host_answer: Result<String, String>,
    answer: Vec<u8>,
}

type Guest<'g> = Caller<'g, Exchange>;

pub struct Metered(InstancePre<Exchange>);

fn read(guest: &mut Guest<'_>, at: u32, length: u32) -> wasmtime::Result<Vec<u8>> {
    let mut bytes = vec![0; length as usize];
    memory(guest)?.read(guest, at as usize, &mut bytes)?;
    Ok(bytes)
}

fn write(guest: &mut Guest<'_>, at: u32, bytes: &[u8]) -> wasmtime::Result<()> {
    Ok(memory(guest)?.write(guest, at as usize, bytes)?)
}

fn memory(guest: &mut Guest<'_>) -> wasmtime::Result<wasmtime::Memory> {
    guest
        .get_export("memory")
        .and_then(Extern::into_memory)
        .ok_or_else(|| wasmtime::Error::msg("it has no memory"))
}

fn host_text(guest: &Guest<'_>, is_error: bool) -> String {
    match (&guest.data().host_answer, is_error) {
        (Ok(text), false) | (Err(text), true) => text.clone(),
        _ => String::new(),
    }
}

fn link(engine: &Engine, module: &wasmtime::Module) -> wasmtime::Result<InstancePre<Exchange>> {
    let mut linker = Linker::new(engine);
    linker.func_wrap("wapc", "__guest_request", |mut guest: Guest<'_>, operation: u32, payload: u32| {
        let bytes = std::mem::take(&mut guest.data_mut().payload);
        write(&mut guest, operation, OPERATION.as_bytes())?;
        write(&mut guest, payload, &bytes)
    })?;
    linker.func_wrap("wapc", "__guest_response", |mut guest: Guest<'_>, at: u32, length: u32| {
        read(&mut guest, at, length).map(|answer| guest.data_mut().answer = answer)
    })?;
    let host_call = |mut guest: Guest<'_>,
                     _: u32,
                     _: u32,
                     _: u32,
                     _: u32,
                     operation: u32,
                     operation_length: u32,
                     query: u32,
                     query_length: u32| {
        let operation = String::from_utf8(read(&mut guest, operation, operation_length)?)?;
        let query = read(&mut guest, query, query_length)?;
        let exchange = guest.data_mut();
        exchange.host_answer = callbacks::answer(&*exchange.cluster, "kubernetes", &operation, &query);
        wasmtime::Result::Ok(u32::from(exchange.host_answer.is_ok()))
    };
    linker.func_wrap("wapc", "__host_call", host_call)?;
    for (name, is_error) in [("__host_response", false), ("__host_error", true)] {
        linker.func_wrap("wapc", &format!("{name}_len"), move |guest: Guest<'_>| {
            host_text(&guest, is_error).len() as u32
        })?;
        linker.func_wrap("wapc", name, move |mut guest: Guest<'_>, at: u32| {
            let text = host_text(&guest, is_error);
            write(&mut guest, at, text.as_bytes())
        })?;
    }
    linker.func_wrap(
        "wasi_snapshot_preview1",
        "clock_time_get",
        |mut guest: Guest<'_>, _: u32, _: u64, at: u32| {
            write(&mut guest, at, &(Metered::NOW * 1_000_000_000).to_le_bytes()).map(|()| 0_u32)
        },
    )?;
    linker.func_wrap("wasi_snapshot_preview1", "random_get", |_: u32, _: u32| 0_u32)?;
    linker.define_unknown_imports_as_traps(module)?;
    linker.instantiate_pre(module)
}

impl Metered {
    /// What the module's clock reads: 2027-01-06T12:00:00Z.
    pub const NOW: i64 = 1_799_236_800;

    pub fn load(path: &Path) -> Result<Self> {
        let bytes =
            std::fs::read(path).with_context(|| format!("cannot read the module {}", path.display()))?;
        let mut config = Config::new();
        config.consume_fuel(true).cache(Cache::new(CacheConfig::new()).ok());
        let linked =
            Engine::new(&config).and_then(|engine| link(&engine, &wasmtime::Module::new(&engine, bytes)?));
        linked.map(Self).map_err(|error| anyhow!("cannot load {}: {error:#}", path.display()))
    }

    /// The answer, and the instructions.
    pub fn validate(&self, payload: &[u8], cluster: SharedCluster) -> Result<(Vec<u8>, u64)> {
        let exchange = Exchange {
            payload: payload.to_vec(),
            cluster,
            host_answer: Ok(String::new()),
            answer: Vec::new(),
        };
        let mut store = Store::new(self.0.module().engine(), exchange);
        let mut call = || {
            store.set_fuel(TANK)?;
            let instance = self.0.instantiate(&mut store)?;
            instance.get_typed_func::<(), ()>(&mut store, "wapc_init")?.call(&mut store, ())?;
            let guest_call = instance.get_typed_func::<(u32, u32), u32>(&mut store, "__guest_call")?;
            guest_call.call(&mut store, (OPERATION.len() as u32, payload.len() as u32))?;
            store.get_fuel()
        };
        let left = call().map_err(|error| anyhow!("{error:#}"))?;
        Ok((store.into_data().answer, TANK - left))
    }
}
