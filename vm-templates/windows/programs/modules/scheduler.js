// Schedule.Service.

const files = require("./files");
const objects = require("./objects");
const report = require("./report");
const tasks = require("./tasks");

const loose = objects.loose, text = objects.text;
const TRIGGERS = { 0: "EventTrigger", 1: "TimeTrigger", 6: "IdleTrigger", 7: "RegistrationTrigger", 8: "BootTrigger", 9: "LogonTrigger" };
const ACTION_EXEC = 0, READY = 3;

function listOf(name, make) {
  const items = [], list = objects.collection(name, items, null, 1);
  list.Context = "";
  list.Create = function (type) { return items[items.push(make(type)) - 1]; };
  return list;
}

function definition() {
  return {
    _name: "TaskDefinition", XmlText: "", Data: "", RegistrationInfo: loose("RegistrationInfo", {}), Principal: loose("Principal", {}),
    Settings: loose("TaskSettings", { IdleSettings: loose("IdleSettings", {}) }),
    Triggers: listOf("TriggerCollection", function (type) { return loose("Trigger", { Type: type, Repetition: loose("RepetitionPattern", {}) }); }),
    Actions: listOf("ActionCollection", function (type) {
      if (objects.number(type) !== ACTION_EXEC) throw report.lack("task actions of type " + type);
      return loose("ExecAction", { Path: "", Arguments: "" });
    }),
  };
}

function registered(task) {
  function run(unused) { return objects.ignore(unused) || tasks.run(task.path); }
  return { _name: "RegisteredTask", Name: task.name, Path: task.path, Xml: task.xml, State: READY, Enabled: true, LastTaskResult: 0, Run: run, RunEx: run, Stop: objects.ignore };
}

function folder(path) {
  function whole(name) { return files.join(path, text(name)); }
  function inner(name) { return folder(whole(name)); }
  function register(name, xml) {
    tasks.register(whole(name), text(xml));
    return registered(tasks.read(whole(name)));
  }
  return {
    _name: "TaskFolder", Path: path, Name: files.nameOf(path), GetFolder: inner, CreateFolder: inner, RegisterTask: register,
    RegisterTaskDefinition: function (name, given) {
      const task = objects.own(given);
      const actions = task.Actions._items().map(function (action) { return { program: text(action.Path), parameters: text(action.Arguments) }; });
      return register(name, task.XmlText || tasks.xml(actions, task.Triggers._items().map(function (it) { return TRIGGERS[it.Type] || "CalendarTrigger"; })));
    },
    GetTask: function (name) { return registered(tasks.read(whole(name))); },
    DeleteTask: function (name) { tasks.remove(whole(name)); },
    GetFolders: function (flags) { return objects.collection("TaskFolderCollection", objects.ignore(flags) || []); },
    GetTasks: function (flags) {
      const own = tasks.all().filter(function (task) { return task.path === whole(task.name); });
      return objects.ignore(flags) || objects.collection("RegisteredTaskCollection", own.map(registered), function (it) { return it.Name; }, 1);
    },
  };
}

exports.create = function () {
  return { _name: "Schedule.Service", Connected: true, Connect: objects.ignore, NewTask: definition, GetFolder: function (path) { return folder(text(path) || "\\"); } };
};
