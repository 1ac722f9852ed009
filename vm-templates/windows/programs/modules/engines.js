// Runs a sample's JScript and VBScript. The scripts of one file share their global names, whatever their language.
/* global native */

const encodings = require("./encodings");
const files = require("./files");
const objects = require("./objects");
const report = require("./report");
const windows = require("./windows");

const ENGINES = { jscript: "{F414C260-6AC0-11CF-B6D1-00AA00BBBB58}", vbscript: "{B54F3741-5B07-11CF-A4B0-00AA004A55E8}" };
// These mirror `enum request`, and the flags of a named item.
const FIND_ITEM = -102, VISIBLE = 2, GLOBAL_MEMBERS = 8;
const MAX_CALL_ARGUMENTS = 4;

const getObject = exports.getObject = function (moniker, className) {
  const name = objects.text(moniker), parts = /^\s*(\w+):([\s\S]*)/.exec(name) || [], scheme = String(parts[1]).toLowerCase();
  if (scheme === "winmgmts") return require("./wmi").bind(parts[2]);
  if (scheme === "new") return require("./classes").byId(parts[2]);
  if (scheme === "script") return require("./script-files").runScriptlet(parts[2]);
  throw report.lack("GetObject for " + (name || className));
};

// An object of another engine has no `apply`.
exports.callGlobal = function (globals, name, all) {
  if (all.length > MAX_CALL_ARGUMENTS) throw report.lack("calls by reference with so many arguments");
  const places = all.map(function (unused, index) { return "all[" + index + "]"; });
  return new Function("globals", "name", "all", "return globals[name](" + places + ")")(globals, name, all);
};

// Returns a script file's text, with what Microsoft's Script Encoder encoded in it decoded.
const textOf = exports.textOf = function (binary) {
  const text = encodings.decodeMarked(binary, encodings.ANSI);
  if (text.indexOf("#@~^") < 0) return text;
  const buffer = windows.memory(encodings.encode(text, encodings.UTF16));
  if (windows.library("jscript")("decode_source", buffer) < 0) report.gap("an encoded script is damaged, and could not be decoded");
  return native.text(buffer);
};

// Returns the text of a file of scripts. One from the web is recorded whole, since it is no file in the guest.
exports.load = function (place) {
  const web = require("./web"), text = textOf(web.load(place));
  if (web.isAddress(place)) native.reportCode("markup", "", text);
  return text;
};

// `items` are the objects that scripts know by name. The members of `global` need no name.
exports.create = function (items, global) {
  const engines = {}, host = { hasFailed: false };

  function start(language) {
    const named = {};
    const engine = native.engine(ENGINES[language], function (request, text) {
      if (request === FIND_ITEM) return objects.show(named[text]);
      host.hasFailed = true;
      files.print("Script error on " + text, 2);
      report.gap("a script stopped with an error, which may be the guest's and not its own: " + text);
    });
    function add(name, object, flags) {
      named[name] = object;
      native.addItem(engine, name, flags);
    }
    const own = { handle: engine, globals: native.globals(engine), add: add };
    Object.keys(items).forEach(function (name) { add(name, items[name], VISIBLE); });
    if (global) add("_global", global, GLOBAL_MEMBERS);
    if (language === "vbscript") add("_intrinsics", require("./intrinsics").create(own.globals), GLOBAL_MEMBERS);
    else own.globals.GetObject = objects.show(objects.callable("GetObject", getObject));
    Object.keys(engines).forEach(function (other) {
      add("_" + other, engines[other].globals, GLOBAL_MEMBERS);
      engines[other].add("_" + language, own.globals, GLOBAL_MEMBERS);
    });
    return own;
  }

  // `name` is a language as files write it, such as VBScript.Encode or text/javascript.
  host.run = function (name, code, path) {
    const language = /vb/i.test(name) ? "vbscript" : "jscript";
    engines[language] = engines[language] || start(language);
    if (path) native.reportCode(language, path, code);
    native.parse(engines[language].handle, code);
  };

  // Returns the global object that has this name, if a script defined it. Reading it in VBScript would call it.
  host.ownerOf = function (name, source) {
    if (engines.vbscript && new RegExp("\\b(sub|function)\\s+" + name + "\\b", "i").test(source)) return engines.vbscript.globals;
    return engines.jscript && engines.jscript.globals[name] !== undefined ? engines.jscript.globals : null;
  };

  host.globals = function () { return (engines.jscript || engines.vbscript || {}).globals; };
  return host;
};
