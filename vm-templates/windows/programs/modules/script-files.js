// wscript and cscript, for every kind of script file, and scriptlets as regsvr32 and GetObject run them.
/* global ActiveXObject */

const engines = require("./engines");
const files = require("./files");
const markup = require("./markup");
const objects = require("./objects");
const processes = require("./processes");
const report = require("./report");

const text = objects.text;

function createObject(name) {
  try {
    return new ActiveXObject(text(name));
  } catch (error) {
    throw report.error("Could not create an object named \"" + name + "\".", error.number);
  }
}

function argumentsOf(words) {
  const named = {}, all = objects.collection("WshArguments", words);
  all.Unnamed = objects.collection("WshUnnamed", words.filter(function (word) {
    const parts = /^\/([^:]+)(?::(.*))?$/.exec(word);
    if (parts) named[parts[1].toLowerCase()] = parts[2];
    return !parts;
  }));
  all.Named = objects.collection("WshNamed", Object.keys(named));
  all.Named.Item = function (name) { return named[text(name).toLowerCase()]; };
  all.Named.Exists = function (name) { return text(name).toLowerCase() in named; };
  all.ShowUsage = objects.ignore;
  return all;
}

function wscript(program, path, words) {
  function stream(number) { return function () { return require("./text-stream").standard(number); }; }
  const self = {
    _name: "WScript", Item: "Windows Script Host", Name: "Windows Script Host", Version: "5.812", BuildVersion: 10240, Interactive: true, Timeout: 0,
    Path: "C:\\Windows\\System32", FullName: "C:\\Windows\\System32\\" + program + ".exe", ScriptFullName: path, ScriptName: files.nameOf(path),
    Arguments: argumentsOf(words), StdIn: stream(0), StdOut: stream(1), StdErr: stream(2), CreateObject: createObject, GetObject: engines.getObject,
    ConnectObject: objects.ignore, DisconnectObject: objects.ignore,
    Application: function () { return self; },
    // Even wscript prints this, since the text of a message box is of more use in the output.
    Echo: function (first) { files.print(arguments.length > 1 ? [].map.call(arguments, text).join(" ") : text(first)); },
    Sleep: function (milliseconds) { require("./windows").sleep(objects.number(milliseconds)); },
    Quit: function (code) { processes.exit(objects.number(code)); },
  };
  return self;
}

function runXml(source, place, items) {
  const resources = {};
  markup.elements(source, "object|resource").forEach(function (element) {
    const id = element.attributes.id, classId = element.attributes.classid;
    if (element.name === "resource") resources[id] = element.content.replace(/^\s*<!\[CDATA\[|\]\]>\s*$/g, "");
    else if (id) items[id] = classId ? require("./classes").byId(classId.replace(/clsid:/i, "")) : createObject(element.attributes.progid);
  });
  const host = engines.create(items, { _name: "the script file", _quiet: true, getResource: function (id) { return resources[id]; } });
  markup.elements(source, "script").forEach(function (script) {
    // A declaration makes the file strict XML, in which text outside CDATA is escaped.
    if (/^\s*<\?xml/i.test(source) && !/CDATA/.test(script.content)) script.content = require("./encodings").unescapeXml(script.content);
    if (!host.hasFailed) markup.runScript(host, script, place, "jscript");
  });
  return host;
}

// Returns the scriptlet's global object.
exports.runScriptlet = function (place) {
  report.call("Scriptlet.Load", place);
  return runXml(engines.load(place), place, {}).globals();
};

exports.run = function (program, words) {
  const options = {}, rest = words.filter(function (word, index) {
    const isOwn = /^\/\/[^\\/]*$/.test(word) || (/^[/-]/.test(word) && words.slice(0, index).every(function (it) { return /^[/-]/.test(it); }));
    if (isOwn) options[/\w*(?=:|$)/.exec(word.toLowerCase())[0]] = word.replace(/^[^:]*:?/, "");
    return !isOwn;
  });
  if (!rest.length) return 0;
  const path = files.absolute(/^\\\\/.test(rest[0]) ? require("./web").fromShare(rest[0]) : rest[0]);
  const source = engines.textOf(files.read(path)), extension = /[^.]*$/.exec(path.toLowerCase())[0], self = wscript(program, path, rest.slice(1));
  let host;
  if (!options.e && /^(wsf|sct|wsc)$/.test(extension)) {
    const jobs = markup.elements(source, "job"), job = jobs.filter(function (it) { return it.attributes.id === options.job; })[0] || jobs[0];
    if (jobs.length > 1 && !options.job) report.gap("the script file has " + jobs.length + " jobs, and only the first was run");
    host = runXml(job ? /^\s*(<\?xml)?/i.exec(source)[0] + job.content : source, path, { WScript: self, WSH: self });
    if (extension !== "wsf") callMethods(host, source);
  } else {
    host = engines.create({ WScript: self, WSH: self });
    host.run(options.e || extension, source, path);
  }
  return host.hasFailed ? 1 : 0;
};

// A submitted scriptlet has no caller, so each of its public methods is called once.
function callMethods(host, source) {
  markup.elements(source, "method").forEach(function (method) {
    const name = method.attributes.internalname || method.attributes.name, owner = host.ownerOf(name, source);
    if (owner) engines.callGlobal(owner, name, []);
  });
}
