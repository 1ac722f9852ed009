// Makes imitations of COM objects: names ignore case, and every call is recorded, even of a member that they lack.

const { script, name: ownName, world } = JSON.parse(setup);
// A script may replace any of these.
const { Proxy, Map, Symbol, Object, String, Array, Error } = globalThis;
const MAX_SHOWN_CHARACTERS = 200;
/** Beyond this many, calls are no longer spelt out, which would be most of the work in a loop. */
const MAX_SHOWN_CALLS = 5000;
const STOP = {};
/** What `new ActiveXObject` makes, by a pattern for the class's name or id. */
const classes = [];
/** The members of each imitation, by its proxy. */
const membersOf = new WeakMap();
let shownCalls = 0;

const lower = value => String(value).toLowerCase();

function note(kind, text, content = "") {
  if (!record(kind, String(text).toWellFormed(), content)) throw STOP;
}

function act(verb, object) {
  note("act", `${verb} ${object}`);
}

function shown(value) {
  if (typeof value === "string") return `"${value.slice(0, MAX_SHOWN_CHARACTERS)}"`;
  return Object(value) === value ? "object" : String(value);
}

function noteCall(name, values) {
  if (shownCalls++ < MAX_SHOWN_CALLS)
    note("call", `${name.slice(-MAX_SHOWN_CHARACTERS)}(${values.slice(0, 8).map(shown).join(", ")})`);
}

function fail(description, number) {
  throw Object.assign(new Error(description), { number });
}

/**
 * `members` has its names in lower case. `item` is the default member and `put` assigns to it, `all` lists a
 * collection, and `text` is the object as a string.
 */
function imitate(name, members = {}) {
  const asText = () => members.text ?? "";
  const at = (...keys) => ({
    set value(value) {
      noteCall(name, [...keys, value]);
      members.put?.(...keys, value);
    },
  });
  const proxy = new Proxy(function () {}, {
    get(_, key) {
      if (key === "prototype") return undefined;
      if (key === Symbol.toPrimitive || key === "toString" || key === "valueOf") return asText;
      if (typeof key === "symbol") return undefined;
      if (key === "__at") return at;
      const own = lower(key);
      if (!(own in members)) members[own] = imitate(`${name}.${key}`);
      const member = members[own];
      if (typeof member !== "function" || membersOf.has(member)) return member;
      const method = (...values) => {
        noteCall(`${name}.${key}`, values);
        return member.apply(members, values);
      };
      method.__at = at;
      return method;
    },
    set(_, key, value) {
      if (Object(value) !== value) noteCall(`${name}.${String(key)} = `, [value]);
      members[lower(key)] = value;
      members.changed?.(lower(key));
      return true;
    },
    apply(_, __, values) {
      noteCall(name, values);
      return members.item ? members.item(...values) : imitate(name);
    },
  });
  membersOf.set(proxy, members);
  return proxy;
}

function collection(name, all) {
  return imitate(name, { all, count: all.length, length: all.length, item: at => all[at], itemindex: at => all[at] });
}

function create(name) {
  noteCall("ActiveXObject", [String(name)]);
  const known = classes.find(([pattern]) => pattern.test(name));
  // A script may ask for a class that cannot exist, to see whether it is being emulated.
  if (!known && !/^[\w ]+\.[\w.]+$|[0-9a-f]{8}-/i.test(name))
    fail("Automation server can't create object", -2146827859);
  return imitate(String(name), known?.[1]());
}

classes.push([
  /^scripting\.dictionary/i,
  () => {
    const map = new Map();
    const put = (key, value) => void map.set(key, value);
    return {
      put,
      add: put,
      item: key => map.get(key),
      exists: key => map.has(key),
      remove: key => void map.delete(key),
      keys: () => safeArray([...map.keys()]),
      items: () => safeArray([...map.values()]),
      removeall: () => map.clear(),
      get count() {
        return map.size;
      },
      get all() {
        return [...map.keys()];
      },
    };
  },
]);

function safeArray(all) {
  return {
    toArray: () => all,
    getItem: at => all[at],
    lbound: () => 0,
    ubound: () => all.length - 1,
    dimensions: () => 1,
  };
}
