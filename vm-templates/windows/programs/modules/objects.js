// Shows a module's object to scripts as a COM object, whose members have no case.
//
// A function is a method, or a property that is computed. `set_Name` handles an assignment to `Name`. `Item` is the
// default member. Names that begin with `_` are hidden:
//   _name       the class, for the gap that a missing member leaves
//   _items()    what For Each goes through
//   _find(n)    adds a member that was not there, if it can
//   _quiet      a missing member is no gap
//   _release()  the script has let go of the object
/* global native */

const report = require("./report");
const windows = require("./windows");

// These mirror `enum request`, and COM's own ids.
const FIND_MEMBER = -100, RELEASED = -101, DISPID_VALUE = 0, DISPID_NEWENUM = -4, NO_MEMBER = -1;
const VT_R8 = 5, VT_DATE = 7, VT_BSTR = 8, VT_DISPATCH = 9, VT_ARRAY = 0x2000, VT_BYTES = 0x2011;
const DAY_MS = 86400000, DAYS_BEFORE_1970 = 25569;
// Scripts and PowerShell ask any object for these, to learn what it is.
const PROBES = /^(_.*|ps.*|length|count|tostring|valueof|constructor)$/i;
let unwrapped = null;

const type = exports.type = function (value) { return native.type(value); };
exports.isGiven = function (value) { return type(value) > 1; };
exports.isArray = function (value) { return (type(value) & VT_ARRAY) !== 0; };
exports.text = function (value) { return type(value) === VT_BSTR ? value : native.convert(value, VT_BSTR) || ""; };
const number = exports.number = function (value) { return native.convert(value, VT_R8) || 0; };

const list = exports.list = function (array) {
  const items = [];
  for (let index = 0, length = native.length(array); index < length; index++) items.push(native.item(array, index));
  return items;
};

exports.binary = function (value) {
  if (type(value) === VT_BYTES) return native.binary(value);
  if (type(value) & VT_ARRAY) return list(value).map(function (byte) { return String.fromCharCode(byte); }).join("");
  return require("./encodings").encode(exports.text(value), 1200);
};

// The result is the same time of day in UTC.
exports.date = function (value) {
  return new Date(Math.round((number(native.convert(value, VT_DATE)) - DAYS_BEFORE_1970) * DAY_MS));
};

// Returns the module's object behind a COM object, or null.
exports.own = function (value) {
  unwrapped = null;
  return type(value) === VT_DISPATCH && value._self ? unwrapped : null;
};

const show = exports.show = function (value) {
  if (type(value) !== VT_DISPATCH || !(value instanceof Object)) return value;
  if (value instanceof Array) return native.array(value.length, function (request, index) { return show(value[index]); });
  if (value instanceof Date) return native.convert(value.getTime() / DAY_MS - value.getTimezoneOffset() / 1440 + DAYS_BEFORE_1970, VT_DATE);
  return value._name ? native.wrap(handlerFor(value)) : value;
};

function use(object, name, isPut, given) {
  const member = object[name], setter = object["set_" + name];
  if (isPut && setter) return setter.apply(object, given);
  const isFunction = type(member) === VT_DISPATCH && member instanceof Function;
  if (isPut && given.length === 1 && !(isFunction && !object._find)) return void (object[name] = given[0]);
  if (isFunction && !isPut && (member.length || !given.length)) return member.apply(object, given);
  // In `drives("C")`, the argument is for the collection that the property gives.
  const value = isFunction ? member.call(object) : member;
  if (!given.length) return value;
  if (type(value) === VT_DISPATCH && value._name) return use(value, "Item", isPut, given);
  if (isPut) throw report.lack("a way to set " + object._name + "." + name);
  return value instanceof Array ? value[given[0]] : value;
}

function handlerFor(object) {
  const names = ["Item", "_self"];

  function find(name) {
    const lower = name.toLowerCase();
    if (name === "_self") return 1;
    for (const known in object) {
      if (known.toLowerCase() === lower && known.charAt(0) !== "_") return names.indexOf(known) > 0 ? names.indexOf(known) : names.push(known) - 1;
    }
    if (object._find && object._find(name)) return find(name);
    if (!object._quiet && !PROBES.test(name)) report.lack(object._name + "." + name);
    return NO_MEMBER;
  }

  return function (id, argument) {
    if (id === RELEASED) return object._release && object._release();
    const given = [].slice.call(arguments, 2);
    try {
      return windows.withMemory(function () {
        if (id === FIND_MEMBER) return find(argument);
        if (id === 1) return Boolean(unwrapped = object);
        if (id === DISPID_NEWENUM ? !object._items : id === DISPID_VALUE && !("Item" in object)) throw report.error("Object doesn't support this property or method", 0x800a01b6 | 0);
        return show(id === DISPID_NEWENUM ? object._items() : use(object, names[id], argument, given));
      });
    } catch (thrown) {
      const error = report.failure(thrown);
      return id === FIND_MEMBER ? NO_MEMBER : native.raise(error.code, error.message);
    }
  };
}

// `nameOf` lets an item be found by name, and `first` is the first index.
exports.collection = function (name, items, nameOf, first) {
  function count() { return items.length; }
  return {
    _name: name, Count: count, Length: count,
    _items: function () { return items; },
    Item: function (key) {
      const named = type(key) === VT_BSTR && nameOf && items.filter(function (item) { return nameOf(item).toLowerCase() === key.toLowerCase(); });
      const found = named ? named[0] : items[number(key) - (first || 0)];
      if (found === undefined) throw report.error("Subscript out of range", 0x800a0009 | 0);
      return found;
    },
  };
};

// An object whose properties scripts may set and read at will.
exports.loose = function (name, members) {
  members._name = name;
  members._find = function (member) {
    if (PROBES.test(member)) return false;
    members[member] = "";
    return true;
  };
  return members;
};

exports.callable = function (name, work) { return { _name: name, Item: work }; };
exports.ignore = function (unused) { return unused && undefined; };
