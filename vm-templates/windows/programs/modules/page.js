// mshta. Nothing is drawn: the scripts get a window and a document with the members that they commonly use. After the
// page has loaded, its timers fire and each of its buttons is pressed once.

const encodings = require("./encodings");
const engines = require("./engines");
const files = require("./files");
const markup = require("./markup");
const objects = require("./objects");
const processes = require("./processes");
const report = require("./report");

const text = objects.text, loose = objects.loose, ignore = objects.ignore;
const MAX_TIMER_FIRINGS = 1000, VT_BSTR = 8;

function element(found) {
  const content = found.content || "", members = {
    tagName: found.name.toUpperCase(), innerHTML: content, innerText: encodings.unescapeXml(content.replace(/<[^>]*>/g, "")), style: loose("style", {}),
    appendChild: ignore, removeChild: ignore, focus: ignore,
    getAttribute: function (name) { return members[name.toLowerCase()]; },
    setAttribute: function (name, value) { members[name.toLowerCase()] = value; },
  };
  members.textContent = members.text = members.innerText;
  members.value = found.name === "textarea" ? encodings.unescapeXml(content) : "";
  Object.keys(found.attributes || {}).forEach(function (name) { if (name !== "style") members[name] = found.attributes[name]; });
  return loose("the element " + found.name, members);
}

function open(source, place) {
  const timers = [], named = {}, elements = [], screen = require("./machine").screen;
  let language = null, clock = 0, isClosed = false;

  function call(handler, chosen) {
    if (objects.type(handler) !== VT_BSTR) return handler && handler();
    const parts = /^\s*(?:(vbscript|javascript):)?([\s\S]*)/i.exec(handler);
    return handler && host.run(chosen || parts[1] || language, parts[2]);
  }

  function timer(repeats) {
    return function (handler, delay, chosen) { return timers.push({ handler: handler, due: clock + objects.number(delay), period: repeats && (objects.number(delay) || 1), language: text(chosen) }); };
  }

  function listen(event, handler) { if (/load/i.test(event)) timer(false)(handler, 0); }
  function clear(id) { (timers[id - 1] || {}).due = Infinity; }
  function say(message) { return !files.print(text(message)); }

  function add(html) {
    const found = markup.elements(html, "[\\w:]+");
    found.forEach(function (it) {
      const classId = it.name === "object" && it.attributes.classid, made = classId ? require("./classes").byId(classId.replace(/clsid:/i, "")) : element(it);
      if (it.name === "hta:application") made.commandLine = processes.split(processes.commandLine()).rest;
      if (it.attributes.id || it.attributes.name) window[it.attributes.id || it.attributes.name] = named[it.attributes.id || it.attributes.name] = made;
      if (/frame$/.test(it.name) && it.attributes.src) report.lack("frames in an HTA");
      if (!classId) elements.push(made);
    });
    found.filter(function (it) { return it.name === "script"; }).forEach(function (script) {
      language = language || script.attributes.language || script.attributes.type || "jscript";
      markup.runScript(host, script, place, /[{;]/.test(script.content.replace(/"[^"]*"/g, "")) ? "jscript" : language);
    });
  }

  const location = { _name: "location", Item: place, href: /^\w\w+:/.test(place) ? place : "file:///" + place.replace(/\\/g, "/"), pathname: place, search: "", hash: "", protocol: "file:" };
  const document = {
    _name: "document", title: "", cookie: "", location: location, URL: location.href, documentMode: 7, readyState: "complete", body: element({ name: "body", content: source }),
    documentElement: element({ name: "html", content: source }), addEventListener: listen, attachEvent: listen, open: ignore, close: ignore,
    write: function (html) { add(text(html)); },
    writeln: function (html) { add(text(html)); },
    parentWindow: function () { return window; },
    createElement: function (name) { return /script|frame|object/i.test(name) ? report.lack("elements of the kind " + name + " that a script makes") : element({ name: text(name) }); },
    getElementById: function (id) { return named[id] || null; },
    getElementsByTagName: function (name) { return objects.collection("elements", elements.filter(function (it) { return it.tagName === name.toUpperCase(); })); },
  };
  function self() { return window; }
  const window = {
    _name: "window", document: document, location: location, window: self, self: self, top: self, parent: self, onload: null, onerror: null, onunload: null, name: "", status: "",
    screen: { _name: "screen", width: screen.width, height: screen.height, availWidth: screen.width, availHeight: screen.height - 40 },
    navigator: { _name: "navigator", userAgent: "Mozilla/4.0 (compatible; MSIE 7.0; Windows NT 10.0; Trident/7.0)", appName: "Microsoft Internet Explorer", platform: "Win32", userLanguage: "en-US" },
    moveTo: ignore, moveBy: ignore, resizeTo: ignore, resizeBy: ignore, blur: ignore, focus: ignore, alert: say, confirm: say, addEventListener: listen, attachEvent: listen,
    setTimeout: timer(false), setInterval: timer(true), clearTimeout: clear, clearInterval: clear,
    execScript: function (code, chosen) { host.run(text(chosen) || "jscript", text(code)); },
    close: function () { isClosed = true; },
    atob: function (encoded) { return encodings.fromBase64(text(encoded)); },
  };
  // As the global object, the window is asked for every name that a script has not defined yet.
  const global = Object.create(window);
  global._quiet = true;
  window._find = function (name) {
    const globals = host.ownerOf(name, "");
    if (globals) window[name] = function (first) { return engines.callGlobal(globals, name, [first].concat([].slice.call(arguments, 1)).slice(0, arguments.length)); };
    return Boolean(globals);
  };
  global._find = null;
  const host = engines.create({}, global);

  function finish() {
    const loader = host.ownerOf("window_onload", source);
    if (loader) engines.callGlobal(loader, "window_onload", []);
    call(global.onload);
    elements.forEach(function (it) { call(it.onload); });
    elements.forEach(function (it) { if (!isClosed) call(it.onclick); });
    for (let count = 0; !isClosed; count++) {
      const next = timers.slice().sort(function (a, b) { return (a.due > b.due) - (a.due < b.due); })[0];
      if (!next || next.due === Infinity) break;
      if (count === MAX_TIMER_FIRINGS) return report.gap("an HTA's timers were stopped after " + count + " firings");
      require("./windows").sleep(next.due - clock);
      clock = next.due;
      next.due += next.period || Infinity;
      call(next.handler, next.language);
    }
  }
  return { document: document, add: add, call: call, finish: finish, host: host };
}

exports.emptyDocument = function () { return open("", "about:blank").document; };

// `target` is a path, an address, or a script behind its scheme.
exports.run = function (target) {
  report.call("HTA.Load", target);
  const inline = /^"?(vbscript|javascript|about):([\s\S]*)/i.exec(target);
  const place = inline ? "about:blank" : /^"/.test(target) || !files.exists(target) ? processes.split(target).first : target;
  const code = inline && unescape(/^"/.test(target) ? inline[2].replace(/"\s*$/, "") : inline[2]), isPage = !inline || /about/i.test(inline[1]);
  const source = inline ? code : engines.load(/^\\\\/.test(place) ? require("./web").fromShare(place) : place);
  const page = open(source, inline || require("./web").isAddress(place) ? place : files.absolute(place));
  if (isPage) page.add(source);
  // In `Run(...)(window.close)`, VBScript evaluates the index of a result only to close the window.
  else page.host.run(inline[1], code.replace(/\)\s*\(\s*(window\.)?close\s*\)\s*$/i, ") : close").replace(/^(.*\.\w+\(.*,.*\) : close)$/, "Call $1"));
  page.finish();
  return page.host.hasFailed ? 1 : 0;
};
