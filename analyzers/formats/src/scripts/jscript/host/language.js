// Gives the engine JScript's own globals, a clock and chance that are the same every time, and records evaluated code.

const realEval = globalThis.eval;
const [RealDate, RealFunction, realToString] = [Date, Function, Function.prototype.toString];
let now = RealDate.UTC(world === "later" ? 2037 : 2026, 2, 17, 10, 24);
let [readings, seed] = [0, 0x2545f491];

/** Each reading takes longer than the last, so that a loop which watches the clock soon ends. */
const clock = () => (now += 1 + (readings++ >> 4));

function standard(code) {
  const whole = code.toWellFormed();
  const translated = translate(whole);
  return translated === whole ? code : translated;
}

function layer(code) {
  if (typeof code !== "string") return code;
  if (code.includes(REPLY_MARK)) return void act("evaluate", "a server's reply");
  note("layer", code);
  return standard(code);
}

const indirectEval = code => realEval(layer(code));

function makeFunction(...parts) {
  return RealFunction(...parts.slice(0, -1), layer(String(parts.at(-1) ?? "")) ?? "");
}

function hide(target, members) {
  for (const [name, value] of Object.entries(members)) {
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
  }
}

makeFunction.prototype = RealFunction.prototype;
hide(RealFunction.prototype, {
  constructor: makeFunction,
  // A script may take its key from its own text, so the translation of `eval` is undone.
  toString() {
    return realToString
      .call(this)
      .replaceAll("__last(__direct(), ", "")
      .replaceAll("(__layer(", "(")
      .replaceAll("/*__*/))", "");
  },
});
hide(RealDate, { now: clock });
hide(RealDate.prototype, {
  getYear() {
    return this.getFullYear();
  },
  getVarDate() {
    return this;
  },
});
hide(Math, { random: () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32 });
hide(Error.prototype, { number: -2146823279 });
Object.defineProperty(Error.prototype, "description", {
  get() {
    return this.message;
  },
  configurable: true,
});
for (const name of ["performance", "atob", "btoa", "queueMicrotask", "navigator", "Atomics"]) delete globalThis[name];

hide(globalThis, {
  eval: indirectEval,
  Function: makeFunction,
  // Only the real `eval`, called by that name, sees its caller's variables. It stands in for just that call.
  __direct() {
    globalThis.eval = realEval;
  },
  __layer(code) {
    globalThis.eval = indirectEval;
    return layer(code);
  },
  __last: (_, value) => value,
  __cc: new Proxy(
    { _jscript: true, _jscript_version: 5.8, _jscript_build: 16384, _win32: true, _x86: true },
    {
      get: (known, name) => known[name] ?? NaN,
    },
  ),
  Date: new Proxy(RealDate, {
    construct: (_, values) => new RealDate(...(values.length ? values : [clock()])),
    apply: () => String(new RealDate(clock())),
  }),
  ActiveXObject: function (name) {
    return create(name);
  },
  GetObject: getObject,
  VBArray: function (array) {
    return array instanceof Bytes ? safeArray([...array.bytes].map(it => it.charCodeAt(0))) : array;
  },
  Enumerator: function (source) {
    const all = Array.isArray(source) ? source : (membersOf.get(source)?.all ?? []);
    let at = 0;
    return {
      atEnd: () => at >= all.length,
      item: () => all[at],
      moveNext() {
        at++;
      },
      moveFirst() {
        at = 0;
      },
    };
  },
  ScriptEngine: () => "JScript",
  ScriptEngineMajorVersion: () => 5,
  ScriptEngineMinorVersion: () => 8,
  ScriptEngineBuildVersion: () => 16384,
  CollectGarbage() {},
  Debug: imitate("Debug"),
});
