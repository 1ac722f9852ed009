// The scheduled tasks, which are XML files as on Windows. The monitor starts each new one when the sample has ended.

const encodings = require("./encodings");
const files = require("./files");
const processes = require("./processes");
const report = require("./report");

const FOLDER = "C:\\Windows\\System32\\Tasks";

function pathOf(name) { return files.join(FOLDER, name); }

function field(xml, name) {
  return encodings.unescapeXml((new RegExp("<" + name + ">([\\s\\S]*?)</" + name + ">").exec(xml) || [0, ""])[1]).trim();
}

function commandsOf(xml) {
  return (xml.match(/<Exec[\s>][\s\S]*?<\/Exec>/g) || []).map(function (action) {
    const program = field(action, "Command");
    return ((/^[^"].*\s/.test(program) && files.exists(processes.expand(program)) ? '"' + program + '"' : program) + " " + field(action, "Arguments")).trim();
  });
}

// An action has a `program` and its `parameters`. A trigger is the name of its element, such as LogonTrigger.
exports.xml = function (actions, triggers) {
  function action(it) { return "<Exec><Command>" + encodings.escapeXml(it.program) + "</Command><Arguments>" + encodings.escapeXml(it.parameters || "") + "</Arguments></Exec>"; }
  return '<?xml version="1.0" encoding="UTF-16"?>\r\n<Task version="1.2"><Triggers>' + triggers.map(function (name) { return "<" + name + "/>"; }).join("") +
    "</Triggers><Actions>" + actions.map(action).join("") + "</Actions></Task>\r\n";
};

exports.register = function (name, xml) {
  if (/<ComHandler/.test(xml)) report.lack("tasks that start a COM class");
  commandsOf(xml).forEach(function (command) { report.task(name.replace(/^\\+/, ""), command); });
  files.makeFolders(files.parentOf(pathOf(name)));
  files.write(pathOf(name), encodings.MARKS[encodings.UTF16] + encodings.encode(xml, encodings.UTF16));
};

const read = exports.read = function (name) {
  const xml = encodings.decodeMarked(files.read(pathOf(name)), encodings.UTF8);
  return { name: files.nameOf(name), path: "\\" + name.replace(/^\\+/, ""), xml: xml, commands: commandsOf(xml) };
};

exports.all = function () {
  const entries = files.withContents(files.inside(FOLDER)).filter(function (entry) { return !entry.isFolder; });
  return entries.map(function (entry) { return read(entry.path.slice(FOLDER.length)); });
};

exports.run = function (name) { read(name).commands.forEach(processes.run); };
exports.remove = function (name) { files.remove(pathOf(name)); };
