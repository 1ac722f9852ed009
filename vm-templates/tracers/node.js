// Loaded by node before any script (see node.c). Reports the code that V8 compiles and its parts as report.h describes,
// and at exit the parts that ran. Acorn finds the parts, and V8's block coverage tells how often each began.
// V8 counts a block as a whole when it is entered, so the debugger notes where exceptions cut blocks short.
"use strict";

const loadedBefore = process.moduleLoadList.length;
const { readFileSync } = require("fs");
const { Session } = require("inspector");
const { fileURLToPath } = require("url");
const { runInNewContext } = require("vm");

const REPORT_DESCRIPTOR = 0x7ffffff5;
const PIECE_BYTES = 4096;
const MORE = 0x100;
const [CODE, PARTS, RAN] = [1, 2, 3];
const MOST_TEXT_BYTES = 16 << 20;
// A stop in the debugger is slow in proportion to its stack, and some scripts throw or reject all the time.
const MOST_FRAMES = 3000;

// Taken now, as the script may replace them.
const { from: bytesOf, byteLength } = Buffer;
const { apply, defineProperty } = Reflect;

// Under --pending-deprecation, process.binding and module.parent would print warnings.
function withoutWarnings(action) {
  if (process.noDeprecation) return action();
  process.noDeprecation = true;
  const result = action();
  delete process.noDeprecation;
  return result;
}

// What fs.writeSync calls. It notes a failure in its last argument, which is cheaper than an exception.
const { writeBuffer } = withoutWarnings(() => process.binding("fs"));
const builtinSources = withoutWarnings(() => process.binding("natives"));
// A context of its own keeps the parser from the script's changes to prototypes, and from overwriting its RegExp.$1.
const { acorn, matchesOf } = runInNewContext(`(function (exports, module) {
  ${builtinSources["internal/deps/acorn/acorn/dist/acorn"]}
  return { acorn: exports, matchesOf: (pattern, text) => [...text.matchAll(new RegExp(pattern, "g"))] };
})({}, {})`);

const session = new Session();
const codeByText = new Map();
// By V8's script id: the code, the line and column at which V8 counts its beginning, and the exceptions seen in it.
const scripts = new Map();

// The protocol

function report(kind, bytes) {
  for (let start = 0; start < bytes.length; start += PIECE_BYTES) {
    const isLast = start + PIECE_BYTES >= bytes.length;
    const length = isLast ? bytes.length - start : PIECE_BYTES;
    writeBuffer(REPORT_DESCRIPTOR, bytes, start, length, kind | (isLast ? 0 : MORE), undefined, {});
  }
}

// FNV-1a in two halves, since BigInt is slow. The prime is 2 ** 40 + 0x1b3.
function keyOf(bytes) {
  let high = 0xcbf29ce4;
  let low = 0x84222325;
  for (let i = 0; i < bytes.length; i++) {
    low = (low ^ bytes[i]) >>> 0;
    const product = low * 0x1b3;
    high = (high * 0x1b3 + (low << 8) + ((product / 2 ** 32) >>> 0)) >>> 0;
    low = product >>> 0;
  }
  return high.toString(16).padStart(8, "0") + low.toString(16).padStart(8, "0");
}

function reportParts(kind, key, parts) {
  const spans = parts.map((part) => part.span).join("");
  if (spans) report(kind, bytesOf(`${key}\n${spans}`));
}

// Gives each part its line of the protocol. V8 and Acorn count UTF-16 units, the protocol bytes.
function addSpans(text, parts) {
  const byteOffsets = new Map();
  let previous = 0;
  let bytes = 0;
  for (const offset of Uint32Array.from(parts.flatMap((part) => [part.start, part.end])).sort()) {
    bytes += byteLength(text.slice(previous, offset));
    byteOffsets.set(offset, bytes < MOST_TEXT_BYTES ? bytes : MOST_TEXT_BYTES);
    previous = offset;
  }
  for (const part of parts) {
    const start = byteOffsets.get(part.start);
    part.span = start < MOST_TEXT_BYTES ? `${start} ${byteOffsets.get(part.end)}\n` : "";
  }
}

// Finding the parts

const SIMPLE_STATEMENTS = new Set([
  "ExpressionStatement", "VariableDeclaration", "ReturnStatement", "ThrowStatement", "BreakStatement",
  "ContinueStatement",
]);
// The children that are parts, besides simple statements.
const PARTS_OF = new Map([
  ["IfStatement", ["test"]],
  ["WhileStatement", ["test"]],
  ["DoWhileStatement", ["test"]],
  ["ForStatement", ["init", "test", "update"]],
  ["ForInStatement", ["right"]],
  ["ForOfStatement", ["right"]],
  ["SwitchStatement", ["discriminant"]],
  ["WithStatement", ["object"]],
  ["ConditionalExpression", ["consequent", "alternate"]],
  ["LogicalExpression", ["right"]],
  ["SequenceExpression", ["expressions"]],
  ["VariableDeclaration", ["declarations"]],
  ["ArrowFunctionExpression", ["body"]],
  ["PropertyDefinition", ["value"]],
  ["ExportDefaultDeclaration", ["declaration"]],
]);
// The children that run one after another.
const STEPS_OF = new Map([
  ["Program", ["body"]],
  ["BlockStatement", ["body"]],
  ["StaticBlock", ["body"]],
  ["SwitchCase", ["consequent"]],
  ["SequenceExpression", ["expressions"]],
  ["VariableDeclaration", ["declarations"]],
  ["ForStatement", ["init", "test", "body", "update"]],
  ["DoWhileStatement", ["body", "test"]],
  ["WithStatement", ["object", "body"]],
  ["CatchClause", ["param", "body"]],
  ["FunctionDeclaration", ["params", "body"]],
  ["FunctionExpression", ["params", "body"]],
  ["ArrowFunctionExpression", ["params", "body"]],
  ["PropertyDefinition", ["value"]],
]);
// The children that have a counter of their own in V8. What follows one of these statements has one too.
const BRANCHES_OF = new Map([
  ["IfStatement", ["consequent", "alternate"]],
  ["WhileStatement", ["body"]],
  ["DoWhileStatement", ["body"]],
  ["ForStatement", ["body"]],
  ["ForInStatement", ["body"]],
  ["ForOfStatement", ["body"]],
  ["SwitchStatement", ["cases"]],
  ["TryStatement", ["handler", "finalizer"]],
  ["ConditionalExpression", ["consequent", "alternate"]],
  ["LogicalExpression", ["right"]],
]);
// What runs in a stack frame of its own.
const ROUTINES = new Set([
  "FunctionDeclaration", "FunctionExpression", "ArrowFunctionExpression", "PropertyDefinition", "StaticBlock",
]);

function isPart(parent, field, node) {
  if (SIMPLE_STATEMENTS.has(node.type)) return true;
  if (node.type === "BlockStatement" || node.type === "FunctionDeclaration") return false;
  // The first item of a list begins together with its parent.
  return Boolean(PARTS_OF.get(parent.type)?.includes(field)) && node !== parent[field][0];
}

// The steps that an exception in `step` leaves, within the routine.
function stepsLeftFrom(step) {
  const steps = [];
  for (let outer = step; outer && outer.guard === step.guard; outer = outer.outer) steps.push(outer);
  return steps;
}

// List items, branches and try blocks are steps, listed before the steps within or after them. A place in the code has
// the innermost `step` around it and the `guard` that catches what it throws, both within its `routine`.
function outlineOf(tree) {
  const outline = { parts: [], steps: [], routines: [], guards: [] };

  function placeWithin(parent, field, place) {
    if (parent.type !== "TryStatement" || field === "finalizer") return place;
    if (field === "handler" || !parent.handler) return parent.finalizer ? { ...place, meetsFinally: true } : place;
    const guard = { start: parent.handler.start };
    outline.guards.push(guard);
    return { ...place, guard, meetsFinally: false };
  }

  function visit(parent, place, chainEnd) {
    // Fields and static blocks have frames of their own, but run one after another.
    const { lastMembers } = place;
    const memberKind = parent.static === false ? "instance" : "static";
    if (parent.type === "ClassBody") place = { ...place, lastMembers: {} };
    if (ROUTINES.has(parent.type)) {
      const routine = { start: parent.start, end: parent.end, rejects: parent.async || parent.isExecutor };
      outline.routines.push(routine);
      place = { routine };
    }
    if (parent.type === "NewExpression" && parent.callee.name === "Promise" && parent.arguments[0]) {
      parent.arguments[0].isExecutor = true;
    }
    const suspends = parent.type === "AwaitExpression" || parent.type === "YieldExpression";
    for (const step of suspends ? stepsLeftFrom(place.step) : []) {
      step.waits.push({ start: parent.start, end: parent.end });
    }
    if ((suspends || parent.await) && place.guard) place.guard.waits = true;
    if (parent.type === "ChainExpression") chainEnd = parent.end;
    if (parent.optional) {
      const start = parent.property?.start ?? parent.arguments[0]?.start ?? parent.end - 1;
      outline.parts.push({ start, end: chainEnd, step: place.step });
    }

    const listFields = STEPS_OF.get(parent.type) ?? [];
    const isMember = parent.type === "PropertyDefinition" || parent.type === "StaticBlock";
    let last = isMember ? lastMembers[memberKind] : undefined;
    for (const field of [...listFields, ...Object.keys(parent).filter((field) => !listFields.includes(field))]) {
      const value = parent[field];
      if (typeof value !== "object") continue;
      for (const node of Array.isArray(value) ? value : [value]) {
        if (!(node instanceof acorn.Node) || (node.type === "Identifier" && field.startsWith("param"))) continue;
        const { start, end } = node;
        const isItem = listFields.includes(field);
        const isBranch = BRANCHES_OF.get(parent.type)?.includes(field);
        let inner = placeWithin(parent, field, place);
        if (isItem || isBranch || field === "block") {
          const { step: outer, routine, guard, meetsFinally } = inner;
          const previous = isItem ? last : undefined;
          const isCounted = isBranch || (previous ? previous.hasCounterAfter : !outer);
          const hasCounterAfter = Array.isArray(value) && BRANCHES_OF.has(node.type) && node.type.endsWith("Statement");
          last = { start, end, outer, previous, routine, guard, meetsFinally, isCounted, hasCounterAfter, waits: [] };
          outline.steps.push(last);
          inner = { ...inner, step: last };
        }
        if (isPart(parent, field, node)) outline.parts.push({ start, end, step: inner.step });
        visit(node, inner, chainEnd);
      }
    }
    if (isMember) lastMembers[memberKind] = last;
  }
  visit(tree, {}, 0);
  return outline;
}

function parse(text, isModule) {
  try {
    return outlineOf(acorn.parse(text, {
      ecmaVersion: "latest",
      sourceType: isModule ? "module" : "script",
      allowReturnOutsideFunction: true,
      allowSuperOutsideMethod: true,
    }));
  } catch {
    // V8 knows a little more syntax than Acorn. The pieces between braces, semicolons and line ends must do.
    const pieces = matchesOf(String.raw`[^\s;{}][^\n;{}]*`, text);
    const parts = Array.from(pieces, ({ index, 0: piece }) => ({ start: index, end: index + piece.length }));
    return { parts, steps: [], routines: [], guards: [] };
  }
}

// New code

// A session within the thread answers at once.
function ask(method, parameters) {
  let answer;
  session.post(method, parameters, (_error, result) => (answer = result));
  return answer;
}

// A script can give its code any name, so a name counts as a path only if the file holds that code.
function pathOf(name, text) {
  try {
    const path = name.startsWith("file:") ? fileURLToPath(name) : name;
    return path.startsWith("/") && readFileSync(path, "utf8").endsWith(text) ? path : "";
  } catch {
    return "";
  }
}

// V8 also tells of the texts that JSON.parse refuses.
function isBadJson({ stackTrace }) {
  const call = stackTrace?.callFrames[0];
  const caller = scripts.get(call?.scriptId);
  return Boolean(caller?.code.text.startsWith("JSON.parse(", offsetOf(caller, call) - "JSON.".length));
}

function onScript(script, isValid) {
  if (!isValid && isBadJson(script)) return;
  const name = script.hasSourceURL ? script.embedderName ?? "" : script.url;
  if (name.startsWith("node:") && builtinSources[name.slice("node:".length)]?.length === script.length) return;
  if (script.scriptLanguage === "WebAssembly" || !script.length) return;
  const text = ask("Debugger.getScriptSource", { scriptId: script.scriptId }).scriptSource;
  // Node starts `-e`, standard input and a worker's text from a small script of its own.
  if (name.endsWith("-wrapper") && builtinSources["internal/process/execution"].includes(`\`${text}\``)) return;

  let code = codeByText.get(text);
  if (!code) {
    const path = pathOf(name, text);
    if (path.startsWith("/usr/") && !path.startsWith("/usr/local/") && !path.includes("/../")) return;
    const bytes = bytesOf(text).subarray(0, MOST_TEXT_BYTES);
    code = { key: keyOf(bytes), text };
    report(CODE, Buffer.concat([bytesOf(`javascript\n${code.key}\n${path.replaceAll("\n", "")}\n`), bytes]));
    codeByText.set(text, code);
  }
  if (!isValid) return;
  if (!code.outline) {
    code.outline = parse(text, script.isModule);
    addSpans(text, code.outline.parts);
    reportParts(PARTS, code.key, code.outline.parts);
  }
  const { isModule, startLine: line, startColumn: column } = script;
  scripts.set(script.scriptId, { code, name, isModule, line, column, throws: new Map() });
}

// What ran

// How often the code at each offset began, by V8's counters. V8 lists outer ranges before those within them.
function countsOf(text, functions) {
  const counts = new Uint32Array(text.length);
  functions.forEach(({ ranges }, functionIndex) => {
    ranges.forEach(({ startOffset, endOffset, count }, rangeIndex) => {
      // A function's first character stands for the expression that makes it, which runs without a call.
      const isFunction = functionIndex > 0 && rangeIndex === 0;
      counts.fill(count, startOffset + (isFunction ? 1 : 0), endOffset);
    });
  });
  return counts;
}

function offsetOf(script, { lineNumber, columnNumber }) {
  if (lineNumber === script.line) return columnNumber - script.column;
  script.lineEnds ??= matchesOf(String.raw`\r\n|[\n\r\u2028\u2029]`, script.code.text);
  const lineEnd = script.lineEnds[lineNumber - script.line - 1];
  return lineEnd.index + lineEnd[0].length + columnNumber;
}

function placeOf(script, location) {
  const offset = offsetOf(script, location);
  const { steps, routines } = script.code.outline;
  const holdsOffset = ({ start, end }) => start <= offset && offset < end;
  const routine = routines.findLast(holdsOffset);
  return { offset, routine, step: steps.findLast((step) => step.routine === routine && holdsOffset(step)) };
}

function tally(times, keys) {
  for (const key of keys) times.set(key, (times.get(key) ?? 0) + 1);
}

// The most exceptions that can have left a step.
function mostThrowsOf(step, script, counts) {
  if (step.meetsFinally) return Infinity;
  if (step.guard) return counts[step.guard.start];
  return !step.routine && require.cache[script.name.replace("file://", "")]?.loaded ? 0 : Infinity;
}

// At least how often each step began and finished. A step without a counter began as often as the one before it, less
// the times that one was left by an exception, did not resume, or is among the `standing` at exit.
function flowsOf({ script, counts, standing }, mayNotHaveStarted = false) {
  const { steps } = script.code.outline;
  const flows = new Map();
  for (const step of steps) {
    const before = flows.get(step.previous);
    const arrivals = step.isCounted ? Infinity : before?.finished ?? flows.get(step.outer).begun;
    const begun = mayNotHaveStarted && step === steps[0] ? 0 : Math.min(counts[step.start], arrivals);
    const mostThrows = (step.isCounted ? undefined : before?.throwsLeft) ?? mostThrowsOf(step, script, counts);
    const thrown = Math.min(missedThrows ? begun : script.throws.get(step) ?? 0, mostThrows);
    const waiting = step.waits.reduce((sum, { start, end }) => sum + Math.max(counts[start] - counts[end], 0), 0);
    const finished = Math.max(begun - thrown - waiting - (standing.get(step) ?? 0), 0);
    flows.set(step, { begun, finished, throwsLeft: step.waits.length ? undefined : mostThrows - thrown });
  }
  return flows;
}

function reachedItsEnd(run) {
  const lastStep = run.script.code.outline.steps.findLast((step) => !step.routine && !step.outer);
  return !lastStep || flowsOf(run).get(lastStep).finished > 0;
}

// A step that began vouches for those before and around it.
function stepsBegun({ script, standing }, flows) {
  const certain = new Set();
  for (const step of [...flows.keys()].reverse()) {
    const began = flows.get(step).begun || certain.has(step) || script.throws.has(step) || standing.has(step);
    if (began) certain.add(step).add(step.previous).add(step.outer);
  }
  return certain;
}

function reportWhatRan(frames) {
  const covered = ask("Profiler.takePreciseCoverage").result
    .filter(({ scriptId }) => scripts.has(scriptId))
    .sort((one, other) => one.scriptId - other.scriptId)
    .map(({ scriptId, functions }) => {
      const script = scripts.get(scriptId);
      const standing = new Map();
      for (const { location } of frames.filter((frame) => frame.location.scriptId === scriptId)) {
        for (let { step } = placeOf(script, location); step; step = step.outer) tally(standing, [step]);
      }
      return { script, standing, counts: countsOf(script.code.text, functions) };
    });
  // The debugger does not stop for a stack overflow, but a catch clause counts it.
  missedThrows ||= covered.some(({ script, counts }) =>
    script.code.outline.guards.some((guard) => !guard.waits && counts[guard.start] > (script.throws.get(guard) ?? 0)));
  // V8 counts an ES module as run once it is linked. It never starts if a file imported before it does not finish.
  const files = covered.filter(({ script }) => script.name.startsWith("file:") || script.name.startsWith("/"));
  const importFailed = files.some(({ script }) => script.isModule) && !files.slice(1).every(reachedItsEnd);

  const ranByCode = new Map();
  for (const run of covered) {
    const { script, counts } = run;
    const { code } = script;
    const begun = stepsBegun(run, flowsOf(run, script.isModule && importFailed));
    if (!ranByCode.has(code)) ranByCode.set(code, new Set());
    for (const part of code.outline.parts) {
      if (counts[part.start] && (!part.step || begun.has(part.step))) ranByCode.get(code).add(part);
    }
  }
  for (const [code, parts] of ranByCode) reportParts(RAN, code.key, [...parts]);
}

// Exceptions

let framesSeen = 0;
// Once an exception may have gone unseen, any step may have thrown.
let missedThrows = false;
const vmScriptIds = new Set();

// Notes the steps that an exception leaves and the guard that catches it. Node's own code may catch it earlier, which
// cannot be seen and only makes fewer parts count as run.
function onThrow({ reason, data, callFrames }) {
  for (const [depth, { location }] of callFrames.entries()) {
    const script = scripts.get(location.scriptId);
    if (!script) continue;
    const { offset, routine, step } = placeOf(script, location);
    // The debugger also stops for a call that rejects a promise and returns.
    const callsReject = reason === "promiseRejection" && script.code.text.startsWith("reject(", offset);
    const callFailed = callsReject && matchesOf("^(Type|Reference)Error: .*reject", data.description ?? "").length;
    if (depth === 0 && callsReject && !callFailed) return;
    tally(script.throws, stepsLeftFrom(step));
    if (step?.guard) return tally(script.throws, [step.guard]);
    if (routine?.rejects && reason === "promiseRejection") return;
  }
}

// Node throws again what leaves `-e`, standard input or the module `vm`. A stop for that makes V8 lose the exception if
// nothing catches it, so the process is ended here as Node would end it.
function keepFatal({ reason, data, callFrames }) {
  if (reason !== "exception" || !data?.uncaught || !vmScriptIds.has(callFrames[0].location.scriptId)) return;
  const text = String(data.description ?? data.value);
  process.nextTick(() => {
    if (process._fatalException(text)) return;
    process._rawDebug(text);
    process.reallyExit(1);
  });
}

function onStop(stop) {
  keepFatal(stop);
  const missedBefore = missedThrows;
  // Stays set if noting this exception fails.
  missedThrows = true;
  framesSeen += stop.callFrames.length;
  if (missedBefore || framesSeen > MOST_FRAMES) return ask("Debugger.setPauseOnExceptions", { state: "none" });
  onThrow(stop);
  missedThrows = false;
}

// The end of the process

let fatalHandlerScriptId;
let hasFinished = false;

// Works only while the debugger has stopped.
function isDyingOfOverflow(stack) {
  const handler = stack.find((frame) => frame.location.scriptId === fatalHandlerScriptId);
  if (!handler) return false;
  // `er` is the parameter of Node's process._fatalException.
  const { result } = ask("Debugger.evaluateOnCallFrame", { callFrameId: handler.callFrameId, expression: "er" });
  return Boolean(result.description?.includes("Maximum call stack size exceeded"));
}

function standingFrames() {
  let frames = [];
  session.removeAllListeners();
  session.once("Debugger.paused", ({ params: { callFrames } }) => {
    frames = callFrames;
    quietly(() => (missedThrows ||= isDyingOfOverflow(callFrames)));
  });
  ask("Debugger.setPauseOnExceptions", { state: "none" });
  ask("Debugger.setBreakpointsActive", { active: true });
  // eslint-disable-next-line no-debugger -- only the debugger's stack has the ids of the scripts
  debugger;
  return frames;
}

function finish() {
  if (hasFinished) return;
  hasFinished = true;
  reportWhatRan(standingFrames());
  session.disconnect();
}

// A failure must not reach the script. It leaves parts unreached.
function quietly(action) {
  try {
    action();
  } catch {
    // Nothing may be printed either.
  }
}

// Puts `wrapper` around a method of `process`, but only once the process is exiting. Until then the script sees the
// real method, or whichever it put there. Unlike a listener, this cannot be listed or removed.
function wrapWhenExiting(holder, name, wrapper) {
  let method = holder[name];
  defineProperty(holder, name, {
    configurable: true,
    get() {
      const inner = method;
      if (!process._exiting || hasFinished) return inner;
      return (...values) => wrapper(() => apply(inner, process, values), values);
    },
    set: (replacement) => (method = replacement),
  });
}

// Start-up

function removeTraces() {
  const option = `--require=${__filename}`;
  const options = process.env.NODE_OPTIONS;
  if (options === option) delete process.env.NODE_OPTIONS;
  else if (options?.startsWith(`${option} `)) process.env.NODE_OPTIONS = options.slice(option.length + 1);

  // Node is still going through the original list.
  const otherPreloads = process._preload_modules.filter((name) => name !== __filename);
  defineProperty(process, "_preload_modules", { value: otherPreloads });
  process.moduleLoadList.length = loadedBefore;
  delete require.cache[__filename];
  module.parent.children.pop();
  const pathCache = module.constructor._pathCache;
  for (const request in pathCache) if (pathCache[request] === __filename) delete pathCache[request];
}

function start() {
  session.connect();
  ask("Profiler.enable");
  ask("Profiler.startPreciseCoverage", { callCount: true, detailed: true });
  // Enabling the debugger lists the scripts that exist, which are Node's own.
  session.on("Debugger.scriptParsed", ({ params }) => {
    if (params.url === "node:internal/process/execution") fatalHandlerScriptId = params.scriptId;
    if (params.url === "node:vm" || params.url === "node:internal/vm") vmScriptIds.add(params.scriptId);
  });
  ask("Debugger.enable");
  session.removeAllListeners();
  ask("Debugger.setBreakpointsActive", { active: false });
  ask("Debugger.setPauseOnExceptions", { state: "all" });
  session.on("Debugger.scriptParsed", ({ params }) => quietly(() => onScript(params, true)));
  session.on("Debugger.scriptFailedToParse", ({ params }) => quietly(() => onScript(params, false)));
  session.on("Debugger.paused", ({ params }) => quietly(() => onStop(params)));

  // The listeners for `exit` are code of the script too, so the report follows them.
  wrapWhenExiting(Object.getPrototypeOf(process), "emit", (emit, [event]) => {
    const result = emit();
    if (event === "exit") quietly(finish);
    return result;
  });
  // Reached first if such a listener calls process.exit.
  wrapWhenExiting(process, "reallyExit", (exit) => {
    quietly(finish);
    return exit();
  });
}

withoutWarnings(removeTraces);
start();
