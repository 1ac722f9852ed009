//! Runs a configuration extractor: an analyst's WebAssembly module that can access only the bytes of one file.
//! `docs/rules.md` describes the interface.

use std::cell::RefCell;
use std::collections::BTreeMap;

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::Deserialize;
use wasmtime::{Config, Engine, Instance, Memory, Module, Store, StoreLimits, StoreLimitsBuilder, Trap, TypedFunc};

use super::bundle::{Bundle, Span};

/// An instruction costs about one unit of fuel. The fuel and memory limits both grow with the size of the input.
const FUEL: u64 = 2_000_000_000;
const FUEL_PER_BYTE: u64 = 200;
const MEMORY_BYTES: usize = 256 << 20;
const MAX_TABLE_ELEMENTS: usize = 100_000;
const MAX_ANSWER_BYTES: usize = 64 << 10;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Answer {
    pub family: String,
    #[serde(default)]
    pub addresses: Vec<String>,
    #[serde(default)]
    pub keys: BTreeMap<String, String>,
}

#[derive(Debug, thiserror::Error)]
#[error("it used up its fuel")]
pub struct OutOfFuel;

pub struct Extractors {
    places: BTreeMap<String, Span>,
    bundle: Bundle,
    compiled: RefCell<BTreeMap<String, Module>>,
}

/// A fresh instance of a module. Each input gets its own, so that no data leaks from one input to another.
struct Started {
    store: Store<StoreLimits>,
    memory: Memory,
    reserve: TypedFunc<u32, u32>,
    extract: TypedFunc<(u32, u32), u32>,
}

fn cause(error: wasmtime::Error) -> anyhow::Error {
    match error.downcast_ref() {
        Some(Trap::OutOfFuel) => OutOfFuel.into(),
        Some(trap) => anyhow!("{trap}"),
        None => anyhow!("{error:#}"),
    }
}

fn compile(bytes: &[u8]) -> Result<Module> {
    ensure!(bytes.starts_with(b"\0asm"), "it is no WebAssembly module in binary form");
    let mut config = Config::new();
    // The same bytes must give the same report, and a jail has little address space to reserve.
    config.consume_fuel(true).cranelift_nan_canonicalization(true).relaxed_simd_deterministic(true);
    config.memory_reservation(0).memory_reservation_for_growth(16 << 20).memory_init_cow(false);
    Module::new(&Engine::new(&config).map_err(cause)?, bytes).map_err(cause)
}

fn start(module: &Module, input_bytes: usize) -> Result<Started> {
    if let Some(import) = module.imports().next() {
        bail!("it imports {}.{}, and an extractor gets nothing but its input", import.module(), import.name());
    }
    let limits = StoreLimitsBuilder::new().memory_size(MEMORY_BYTES + input_bytes).memories(1).tables(4);
    let limits = limits.table_elements(MAX_TABLE_ELEMENTS).trap_on_grow_failure(true);
    let mut store = Store::new(module.engine(), limits.build());
    store.limiter(|limits| limits);
    store.set_fuel(FUEL + FUEL_PER_BYTE * input_bytes as u64).map_err(cause)?;
    let instance = Instance::new(&mut store, module, &[]).map_err(cause)?;
    Ok(Started {
        memory: instance.get_memory(&mut store, "memory").context("it must export its memory as `memory`")?,
        reserve: instance.get_typed_func(&mut store, "reserve").ok().context("it must export reserve(i32) -> i32")?,
        extract: instance
            .get_typed_func(&mut store, "extract")
            .ok()
            .context("it must export extract(i32, i32) -> i32")?,
        store,
    })
}

pub(super) fn check(module: &[u8]) -> Result<()> {
    start(&compile(module)?, 0).map(drop)
}

impl Extractors {
    pub(super) fn new(places: BTreeMap<String, Span>, bundle: Bundle) -> Self {
        Self { places, bundle, compiled: RefCell::default() }
    }

    /// Runs the named extractor on the input. Returns `None` if it finds no configuration.
    pub fn run(&self, name: &str, input: &[u8]) -> Result<Option<Answer>> {
        let mut compiled = self.compiled.borrow_mut();
        if !compiled.contains_key(name) {
            let place = self.places.get(name).context("it has not been imported into its rule's pack")?;
            compiled.insert(name.into(), compile(self.bundle.bytes(*place))?);
        }
        let Started { mut store, memory, reserve, extract } = start(&compiled[name], input.len())?;
        let size = u32::try_from(input.len())?;
        let place = reserve.call(&mut store, size).map_err(cause)?;
        memory.write(&mut store, place as usize, input).ok().context("reserve gave no room for the input")?;
        let start @ 1.. = extract.call(&mut store, (place, size)).map_err(cause)? else { return Ok(None) };
        let rest = memory.data(&store).get(start as usize..).unwrap_or_default();
        let end = memchr::memchr(0, &rest[..rest.len().min(MAX_ANSWER_BYTES)]);
        let end = end.with_context(|| format!("its answer does not end within {MAX_ANSWER_BYTES} bytes"))?;
        serde_json::from_slice(&rest[..end]).context("its answer is not the JSON that is expected")
    }
}
