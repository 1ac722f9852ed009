// Finds the tool that a copy of tool.exe or tool.dll stands for, and runs it. The recipe reads this list too.
// A tool takes the words after its name and the same as one line, and returns its exit code.

const files = require("./files");
const processes = require("./processes");
const report = require("./report");

const PROGRAMS = {
  bitsadmin: "transfers", certutil: "transfers", curl: "transfers", tar: "file-tools", forfiles: "file-tools", robocopy: "file-tools",
  schtasks: "system-tools", setx: "system-tools", timeout: "system-tools", wmic: "system-tools",
  cscript: "hosts", mshta: "hosts", wscript: "hosts",
};
const LIBRARIES = { mshtml: "hosts", scrobj: "hosts", url: "hosts" };

exports.run = function (name) {
  const line = processes.split(processes.commandLine()).rest, module = PROGRAMS[name] || LIBRARIES[name];
  try {
    if (module) processes.exit(require("./" + module)[name](processes.words(line), line) || 0);
    report.gap("the guest has only a stand-in for " + name + ".exe, so its command line was recorded and not carried out");
    processes.exit(0);
  } catch (error) {
    files.print(name + ": " + report.failure(error).message, 2);
  }
};
