//! Runs a script in a fresh QuickJS runtime within limits, and keeps what the imitated objects record.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use rquickjs::context::EvalOptions;
use rquickjs::{Context, Ctx, Function, Runtime};
use serde::Serialize;
use serde_json::json;

use super::{Script, dialect};

/// The engine asks whether to go on after each 10,000 jumps and calls. Counting those makes a script stop at the same
/// place on every machine. This limit and that on time are for all worlds together.
const MAX_POLLS: u32 = 2000;
/// This stops a script whose single steps are slow.
const MAX_TIME: Duration = Duration::from_secs(3);
const MAX_MEMORY_BYTES: usize = 256 << 20;
const MAX_STACK_BYTES: usize = 4 << 20;
const MAX_ACTS: usize = 1000;
/// A script that has done nothing new for so many acts is in a loop.
const MAX_REPEATS: u32 = 300;
const MAX_CALLS: usize = 200;
const MAX_LAYERS: usize = 32;
const MAX_FILES: usize = 32;
/// For the acts, layers and files together.
const MAX_RECORDED_BYTES: usize = 64 << 20;
/// Shorter code is an expression, of which some scripts evaluate thousands.
const MIN_LAYER_BYTES: usize = 24;

/// The imitations are one function's body, so that a script sees none of their names.
const HOST: &str = concat!(
    "(function (record, translate, setup, ownBytes) {",
    include_str!("host/objects.js"),
    include_str!("host/files.js"),
    include_str!("host/network.js"),
    include_str!("host/system.js"),
    include_str!("host/language.js"),
    include_str!("host/start.js"),
    "})"
);

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum World {
    /// Every request succeeds.
    Obliging,
    /// Every request fails, so that a script tries its other addresses.
    Offline,
    /// It is years later, every file exists, and `Quit` is ignored.
    Later,
}

#[derive(Default)]
pub struct Record {
    /// Each is a verb and its object, such as `run calc.exe`.
    pub acts: Vec<String>,
    pub calls: Vec<String>,
    pub layers: Vec<String>,
    pub files: Vec<(String, Vec<u8>)>,
    /// The limit that stopped it, or else its first error in the first world.
    pub ending: Option<String>,
    pub met_limit: bool,
    deadline: Option<Instant>,
    polls: u32,
    repeats: u32,
    bytes: usize,
    has_quit: bool,
}

impl Record {
    pub fn new() -> Self {
        Self { deadline: Some(Instant::now() + MAX_TIME), ..Self::default() }
    }

    pub fn has(&self, verb: &str) -> bool {
        self.acts.iter().any(|act| act.split(' ').next() == Some(verb))
    }

    fn stop(&mut self, limit: &str) {
        if !self.met_limit {
            (self.ending, self.met_limit) = (Some(format!("it reached the limit on {limit}")), true);
        }
    }

    fn must_stop(&mut self) -> bool {
        self.polls += 1;
        if self.polls > MAX_POLLS {
            self.stop("steps");
        } else if self.deadline.is_some_and(|deadline| Instant::now() > deadline) {
            self.stop("time");
        }
        self.has_quit || self.met_limit
    }

    /// Returns whether the script may go on. `content` has one character for each byte.
    fn add(&mut self, kind: &str, text: String, content: &str) -> bool {
        let size = text.len() + content.len();
        match kind {
            _ if self.has_quit || self.met_limit => {}
            _ if self.bytes + size > MAX_RECORDED_BYTES || self.acts.len() == MAX_ACTS => self.stop("what is recorded"),
            "quit" => self.has_quit = true,
            "error" => drop(self.ending.get_or_insert(text)),
            "call" if self.calls.len() < MAX_CALLS && !self.calls.contains(&text) => self.calls.push(text),
            "layer" if size >= MIN_LAYER_BYTES && !self.layers.contains(&text) => {
                // The last layer is the one that acts.
                self.layers.truncate(MAX_LAYERS - 1);
                self.layers.push(text);
                self.bytes += size;
            }
            "file" if self.files.len() < MAX_FILES => {
                let content: Vec<_> = content.chars().map(|byte| byte as u8).collect();
                if self.files.iter().all(|(_, known)| *known != content) {
                    self.files.push((text, content));
                    self.bytes += size;
                }
            }
            "act" if self.acts.contains(&text) => {
                self.repeats += 1;
                self.has_quit = self.repeats > MAX_REPEATS;
            }
            "act" => {
                self.acts.push(text);
                (self.repeats, self.bytes) = (0, self.bytes + size);
            }
            _ => {}
        }
        !self.has_quit && !self.met_limit
    }
}

/// The caller's stack may be smaller than the engine's limit.
pub fn on_own_stack(work: impl FnOnce() -> Result<Record> + Send) -> Result<Record> {
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(4 * MAX_STACK_BYTES).spawn_scoped(scope, work)?;
        thread.join().map_err(|_| anyhow!("it broke the JScript emulator"))?
    })
}

pub fn run(script: &Script, name: &str, bytes: &[u8], world: World, record: &mut Record) -> Result<()> {
    if record.met_limit {
        return Ok(());
    }
    let shared = Rc::new(RefCell::new(Record { has_quit: false, repeats: 0, ..std::mem::take(record) }));
    let (runtime, polled, recorded) = (Runtime::new()?, shared.clone(), shared.clone());
    runtime.set_memory_limit(MAX_MEMORY_BYTES);
    runtime.set_max_stack_size(MAX_STACK_BYTES);
    runtime.set_interrupt_handler(Some(Box::new(move || polled.borrow_mut().must_stop())));
    let setup = json!({ "script": script, "name": name, "world": world }).to_string();
    Context::full(&runtime)?.with(|context| {
        let add = move |kind: String, text: String, content: String| recorded.borrow_mut().add(&kind, text, &content);
        let translate = |context: Ctx, code: String| {
            dialect::translate(&code, &|condition| evaluate(&context, condition).unwrap_or(false))
        };
        let (add, translate) = (Function::new(context.clone(), add)?, Function::new(context.clone(), translate)?);
        let own: String = bytes.iter().copied().map(char::from).collect();
        let finish: Function = evaluate::<Function>(&context, HOST)?.call((add, translate, setup, own))?;
        // No script can catch an interruption, so the files that it left open are collected by a second call.
        // Otherwise, this call fails only if there was no memory left to report an error.
        if finish.call::<_, ()>((false,)).is_err() && !shared.borrow().has_quit {
            shared.borrow_mut().stop("memory");
        }
        let stopped = std::mem::take(&mut shared.borrow_mut().met_limit);
        shared.borrow_mut().has_quit = false;
        let _ = finish.call::<_, ()>((true,));
        shared.borrow_mut().met_limit |= stopped;
        rquickjs::Result::Ok(())
    })?;
    *record = shared.take();
    Ok(())
}

fn evaluate<'js, T: rquickjs::FromJs<'js>>(context: &Ctx<'js>, code: &str) -> rquickjs::Result<T> {
    let mut options = EvalOptions::default();
    options.strict = false;
    context.eval_with_options(code, options)
}
