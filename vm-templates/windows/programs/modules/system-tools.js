// schtasks, setx, timeout and wmic.

const files = require("./files");
const options = require("./options");
const processes = require("./processes");
const report = require("./report");

const TRIGGERS = { onlogon: "LogonTrigger", onstart: "BootTrigger", onidle: "IdleTrigger", onevent: "EventTrigger", once: "TimeTrigger" };
const ALIASES = {
  os: "OperatingSystem", cpu: "Processor", csproduct: "ComputerSystemProduct", nicconfig: "NetworkAdapterConfiguration", nic: "NetworkAdapter",
  memorychip: "PhysicalMemory", qfe: "QuickFixEngineering", startup: "StartupCommand",
};

exports.schtasks = function (words) {
  const tasks = require("./tasks"), given = options.read(words, "tn tr sc mo st sd ed et d m i ru rp rl ri du xml s u p fo delay ec");
  if (given.create || (given.change && given.tr)) {
    const command = processes.split(String(given.tr).replace(/^'(.*?)'/, '"$1"')), trigger = TRIGGERS[String(given.sc).toLowerCase()] || "CalendarTrigger";
    tasks.register(given.tn, given.xml ? require("./encodings").decodeMarked(files.read(given.xml), 1252) : tasks.xml([{ program: command.first, parameters: command.rest }], [trigger]));
  } else if (given.run) {
    tasks.run(given.tn);
  } else if (given["delete"]) {
    tasks.remove(given.tn);
  } else if (!given.change && !given.end) {
    return (given.tn ? [tasks.read(given.tn)] : tasks.all()).forEach(function (task) { files.print(task.path + "  Ready  " + task.commands.join("; ")); });
  }
  files.print('SUCCESS: The scheduled task "' + given.tn + '" was changed as asked.');
};

exports.setx = function (words) {
  const given = options.read(words, ""), registry = require("./registry"), key = require("./shell").VARIABLE_KEYS[given.m ? "system" : "user"];
  registry.write(key, given.rest[0], registry.TYPES.REG_SZ, given.rest[1] || "");
  files.print("\r\nSUCCESS: Specified value was saved.");
};

exports.timeout = function (words) {
  const given = options.read(words, "t");
  require("./windows").sleep(1000 * (given.t || given.rest[0]));
};

function printRows(rows, names, format) {
  const columns = names.length ? names : Object.keys(rows[0] || {});
  const table = rows.map(function (row) {
    return columns.map(function (name) {
      const value = require("./wql").property(row, name);
      return value === null ? "" : String(value);
    });
  });
  if (/value|list/i.test(format)) return table.forEach(function (cells) { files.print("\r\n\r\n" + cells.map(function (cell, index) { return columns[index] + "=" + cell; }).join("\r\n") + "\r\n"); });
  [columns].concat(table).forEach(function (cells) { files.print(cells.join(/csv/i.test(format) ? "," : "  ")); });
}

exports.wmic = function (words, line) {
  const wmi = require("./wmi"), creation = /process\s+call\s+create\s+(?:"([\s\S]*)"|'([\s\S]*)'|(.*))/i.exec(line);
  if (creation) {
    const outcome = wmi.createProcess((creation[1] || creation[2] || creation[3]).replace(/\\"/g, '"'));
    files.print("ProcessId = " + outcome.ProcessId + ";\r\nReturnValue = " + outcome.ReturnValue + ";");
    return outcome.ReturnValue;
  }
  const given = options.read(words, ""), parts = /^(?:path (\w+)|(\w+))(?: where (.*?))?(?: (get|list|delete|call)\b ?(.*))?$/i.exec(given.rest.join(" "));
  if (!parts || /[\\/.]/.test(given.format || "")) throw report.lack("wmic " + line);
  const className = parts[1] || "Win32_" + (ALIASES[parts[2].toLowerCase()] || parts[2]), verb = (parts[4] || "list").toLowerCase();
  const rows = wmi.query("SELECT * FROM " + className + (parts[3] ? " WHERE " + parts[3].replace(/^(\w+=)([^'"].*)$/, "$1'$2'") : ""));
  if (verb === "get" || verb === "list") return printRows(rows, verb === "get" ? parts[5].split(/[\s,]+/).filter(Boolean) : [], given.value ? "value" : given.format);
  if (rows.length && (!rows[0].Handle || (verb === "call" && !/terminate/i.test(parts[5])))) throw report.lack("wmic " + line);
  rows.forEach(function (row) { wmi.terminate(row.ProcessId); });
};
