// Loaded by node before any script (see node.c). Reports the code that V8 compiles and its parts as report.h describes,
// and at exit the parts that ran. Acorn finds the parts, and V8's block coverage tells how often each began.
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
// Each stop in the debugger is slow, and some scripts throw or reject all the time.
const MOST_STOPS = 50;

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
// By V8's script id: the code, and the line and column at which V8 counts its beginning.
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
// The lists whose items run one after another.
const STEPS_OF = new Map([
  ["Program", "body"],
  ["BlockStatement", "body"],
  ["StaticBlock", "body"],
  ["SwitchCase", "consequent"],
  ["SequenceExpression", "expressions"],
  ["VariableDeclaration", "declarations"],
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

// Each part and step names the routine that it is in, or null. Outer routines come before inner ones.
function outlineOf(tree) {
  const outline = { parts: [], steps: [], routines: [] };
  function visit(parent, routine, chainEnd) {
    if (ROUTINES.has(parent.type)) outline.routines.push((routine = { start: parent.start, end: parent.end }));
    if (parent.type === "ChainExpression") chainEnd = parent.end;
    if (parent.optional) {
      const start = parent.property?.start ?? parent.arguments[0]?.start ?? parent.end - 1;
      outline.parts.push({ start, end: chainEnd, routine });
    }
    for (const field in parent) {
      const value = parent[field];
      if (typeof value !== "object") continue;
      for (const node of Array.isArray(value) ? value : [value]) {
        if (!(node instanceof acorn.Node)) continue;
        const { start, end } = node;
        if (isPart(parent, field, node)) outline.parts.push({ start, end, routine });
        if (STEPS_OF.get(parent.type) === field) outline.steps.push({ start, end, routine, listEnd: parent.end });
        visit(node, routine, chainEnd);
      }
    }
  }
  visit(tree, null, 0);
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
    return { parts, steps: [], routines: [] };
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

function onScript(script, isValid) {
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
  // Node's loader catches what an ES module throws, so V8 does not count that as uncaught.
  if (script.isModule && stops < MOST_STOPS) ask("Debugger.setPauseOnExceptions", { state: "all" });
  if (!code.outline) {
    code.outline = parse(text, script.isModule);
    addSpans(text, code.outline.parts);
    reportParts(PARTS, code.key, code.outline.parts);
  }
  scripts.set(script.scriptId, { code, line: script.startLine, column: script.startColumn });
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

// V8 counts a block as a whole when it is entered. A step that was abandoned as often as it began never finished, so
// the rest of its list did not run. `offsets` are where the abandoned stack frames stood.
function skippedStretches({ steps, routines }, counts, offsets) {
  const timesAbandoned = new Map();
  for (const offset of offsets) {
    const holdsOffset = ({ start, end }) => start <= offset && offset < end;
    const routine = routines.findLast(holdsOffset) ?? null;
    for (const step of steps) {
      if (step.routine === routine && holdsOffset(step)) timesAbandoned.set(step, (timesAbandoned.get(step) ?? 0) + 1);
    }
  }
  return [...timesAbandoned]
    .filter(([step, times]) => counts[step.start] <= times)
    .map(([step]) => ({ start: step.end, end: step.listEnd, routine: step.routine }));
}

function reportWhatRan(frames) {
  const ranByCode = new Map();
  for (const { scriptId, functions } of ask("Profiler.takePreciseCoverage").result) {
    const script = scripts.get(scriptId);
    if (!script) continue;
    const { code } = script;
    const counts = countsOf(code.text, functions);
    const offsets = frames
      .filter((frame) => frame.location.scriptId === scriptId)
      .map((frame) => offsetOf(script, frame.location));
    const skipped = skippedStretches(code.outline, counts, offsets);
    const isSkipped = (part) =>
      skipped.some(({ start, end, routine }) => routine === part.routine && start <= part.start && part.start < end);
    if (!ranByCode.has(code)) ranByCode.set(code, new Set());
    for (const part of code.outline.parts) {
      if (counts[part.start] && !isSkipped(part)) ranByCode.get(code).add(part);
    }
  }
  for (const [code, parts] of ranByCode) reportParts(RAN, code.key, [...parts]);
}

// The end of the process

let stops = 0;
// The debugger's last stop for an exception or a rejection within the script.
let lastThrow;
let fatalHandlerScriptId;
let hasFinished = false;

function onStop(stop) {
  if (stop.callFrames.some((frame) => scripts.has(frame.location.scriptId))) lastThrow = stop;
  if (++stops < MOST_STOPS) return;
  ask("Debugger.setPauseOnExceptions", { state: "none" });
  lastThrow = undefined;
}

// The frames that an exception left, if the process is dying of it. Works only while the debugger has stopped.
function framesLeftByFatalError(stack) {
  const handler = stack.find((frame) => frame.location.scriptId === fatalHandlerScriptId);
  if (!handler || !lastThrow) return [];
  // `er` is the parameter of Node's process._fatalException.
  const { result } = ask("Debugger.evaluateOnCallFrame", { callFrameId: handler.callFrameId, expression: "er" });
  const { reason, data, callFrames } = lastThrow;
  if (result.description !== data.description || result.value !== data.value) return [];
  if (reason === "exception") return callFrames;

  // The callers of an async function go on. So does the function itself, if it called `reject` and did not throw.
  const { location } = callFrames[0];
  const script = scripts.get(location.scriptId);
  const birthplace = data.description?.split("\n    at ")[1] ?? "";
  const wasThrown = `${birthplace})`.includes(`:${location.lineNumber + 1}:${location.columnNumber + 1})`) ||
    script?.code.text.startsWith("throw ", offsetOf(script, location));
  return wasThrown ? [callFrames[0]] : [];
}

function abandonedFrames() {
  let frames = [];
  session.removeAllListeners();
  session.once("Debugger.paused", ({ params: { callFrames } }) =>
    quietly(() => (frames = [...callFrames, ...framesLeftByFatalError(callFrames)])));
  ask("Debugger.setPauseOnExceptions", { state: "none" });
  ask("Debugger.setBreakpointsActive", { active: true });
  // eslint-disable-next-line no-debugger -- only the debugger's stack has the ids of the scripts
  debugger;
  return frames;
}

function finish() {
  if (hasFinished) return;
  hasFinished = true;
  reportWhatRan(abandonedFrames());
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
  });
  ask("Debugger.enable");
  session.removeAllListeners();
  ask("Debugger.setBreakpointsActive", { active: false });
  ask("Debugger.setPauseOnExceptions", { state: "uncaught" });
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
