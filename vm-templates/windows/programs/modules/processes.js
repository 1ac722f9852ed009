// Starts programs and opens files, and reads this process's command line and variables.
/* global native */

const files = require("./files");
const report = require("./report");
const windows = require("./windows");

const kernel = windows.kernel, memory = windows.memory, setInteger = windows.setInteger;
const INFINITE = -1, STILL_ACTIVE = 259, FILE_NOT_FOUND = 2, NO_ASSOCIATION = 1155;
const USE_SHOW_WINDOW_AND_HANDLES = 0x101, KEEP_PROCESS_WITHOUT_UI_OR_CONSOLE = 0x40 | 0x400 | 0x8000, SW_SHOWNORMAL = 1;

exports.commandLine = function () { return native.text(kernel.pointer("GetCommandLineW")); };
exports.folder = function () { return files.absolute("."); };
exports.exit = function (code) { kernel("ExitProcess", code); };

const expand = exports.expand = function (text) {
  return windows.text(function (buffer, length) { kernel("ExpandEnvironmentStringsW", text, buffer, length); });
};

exports.variables = function () {
  const all = [];
  for (let place = kernel.pointer("GetEnvironmentStringsW"); native.text(place); place += 2 * native.text(place).length + 2) all.push(native.text(place));
  return all;
};

// Returns a command line's first word, and the rest as it stands.
const split = exports.split = function (line) {
  const parts = /^\s*(?:"([^"]*)"?|(\S*))\s*([\s\S]*)$/.exec(line);
  return { first: parts[1] || parts[2] || "", rest: parts[3] };
};

exports.words = function (line) {
  const count = memory(4), list = windows.library("shell32").pointer("CommandLineToArgvW", "_ " + line, count), words = [];
  for (let index = 1; index < windows.integer(count); index++) words.push(native.text(windows.integer(list + 8 * index, 8)));
  return words;
};

function running(handle) {
  function exitCode() {
    const code = memory(4);
    kernel("GetExitCodeProcess", handle, code);
    return windows.integer(code) | 0;
  }
  return {
    id: kernel("GetProcessId", handle), exitCode: exitCode,
    isRunning: function () { return exitCode() === STILL_ACTIVE; },
    terminate: function () { kernel("TerminateProcess", handle, 1); },
    wait: function () {
      kernel("WaitForSingleObject", handle, INFINITE);
      return exitCode();
    },
  };
}

function notStarted(program, error) {
  if (error === NO_ASSOCIATION) return report.lack("a program that opens " + program);
  if (error === FILE_NOT_FOUND) report.missing(program);
  return windows.error(error);
}

// Returns null if Windows refuses. Without `handles`, the child writes to this process's output, and needs no console.
function create(line, folder, handles) {
  const startup = memory(104), started = memory(24);
  setInteger(startup, 104);
  setInteger(startup + 60, USE_SHOW_WINDOW_AND_HANDLES);
  setInteger(startup + 64, SW_SHOWNORMAL, 2);
  (handles || [0, 1, 2].map(files.standard)).forEach(function (handle, index) {
    kernel("SetHandleInformation", handle, 1, 1);
    setInteger(startup + 80 + 8 * index, handle, 8);
  });
  return kernel("CreateProcessW", 0, line, 0, 0, true, 0, 0, folder || 0, startup, started) ? running(windows.integer(started, 8)) : null;
}

exports.start = function (line, folder, handles) {
  const process = create(line, folder, handles);
  if (!process) throw notStarted(split(line).first, native.lastError());
  return process;
};

// Opens a program, a document or a link as a double click would.
const open = exports.open = function (file, parameters, folder) {
  if (/^(https?|ftp):/i.test(file)) {
    require("./web").request({ url: file, agent: "browser" });
    report.gap("it opens " + file + " in the browser, and the page was only requested; analyse the link to see it");
    return running(0);
  }
  if (/^(\\\\[^\\?.]|file:\/\/[^/])/i.test(file)) file = require("./web").fromShare(file);
  const isProgram = !files.exists(file) || /\.(exe|com|bat|cmd)$/i.test(file);
  const process = isProgram && create((/\s/.test(file) ? '"' + file + '"' : file) + (parameters ? " " + parameters : ""), folder);
  if (process) return process;
  const request = memory(112);
  setInteger(request, 112);
  setInteger(request + 4, KEEP_PROCESS_WITHOUT_UI_OR_CONSOLE);
  [file, parameters, folder].forEach(function (text, index) {
    setInteger(request + 24 + 8 * index, text ? memory(native.peek(text, 2 * text.length)) : 0, 8);
  });
  setInteger(request + 48, SW_SHOWNORMAL);
  if (!windows.library("shell32")("ShellExecuteExW", request)) throw notStarted(file, files.exists(file) ? NO_ASSOCIATION : FILE_NOT_FOUND);
  return running(windows.integer(request + 104, 8));
};

// Runs a line as the Run dialog would.
exports.run = function (line) {
  const expanded = expand(line), parts = files.exists(expanded) ? { first: expanded } : split(expanded);
  return open(parts.first, parts.rest);
};

exports.pipe = function () {
  const ends = memory(16);
  windows.check(kernel("CreatePipe", ends, ends + 8, 0, 1 << 20));
  return { read: windows.integer(ends, 8), write: windows.integer(ends + 8, 8) };
};
