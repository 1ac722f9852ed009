// Imitates the shell, the registry, the task scheduler and WMI.

const STARTUP = `${HOME}\\AppData\\Roaming\\Microsoft\\Windows\\Start Menu\\Programs\\Startup`;
const variables = new Map(
  Object.entries({
    temp: `${HOME}\\AppData\\Local\\Temp`,
    tmp: `${HOME}\\AppData\\Local\\Temp`,
    appdata: `${HOME}\\AppData\\Roaming`,
    localappdata: `${HOME}\\AppData\\Local`,
    userprofile: HOME,
    homedrive: "C:",
    homepath: HOME.slice(2),
    systemdrive: "C:",
    public: "C:\\Users\\Public",
    programdata: "C:\\ProgramData",
    allusersprofile: "C:\\ProgramData",
    windir: "C:\\Windows",
    systemroot: "C:\\Windows",
    programfiles: "C:\\Program Files",
    comspec: "C:\\Windows\\System32\\cmd.exe",
    os: "Windows_NT",
    username: "dana",
    computername: "DESKTOP-7K2M4QD",
    userdomain: "OFFICE",
    processor_architecture: "AMD64",
    number_of_processors: "8",
  }),
);
const NAMESPACES = {
  7: STARTUP,
  26: variables.get("appdata"),
  28: variables.get("localappdata"),
  35: "C:\\ProgramData",
  40: HOME,
};
const HIVES = { hkey_current_user: "HKCU", hkey_local_machine: "HKLM", hkey_classes_root: "HKCR", hkey_users: "HKU" };
const registry = new Map();
const started = new Set();

const expand = text => String(text).replace(/%(\w+)%/g, (all, name) => variables.get(lower(name)) ?? all);
const keyName = key => String(key).replace(/^\w+/, hive => HIVES[lower(hive)] ?? hive.toUpperCase());

function run(command) {
  const line = expand(command).trim();
  act("run", line);
  // A script that it wrote and now starts is emulated too.
  for (const file of [...disk.values()]) {
    if (
      file.isOwn &&
      /\.js$/i.test(file.path) &&
      lower(line).includes(lower(lastPart(file.path))) &&
      !started.has(file)
    ) {
      started.add(file);
      attempt(() => realEval(standard(asText(file.bytes))));
    }
  }
  return 0;
}

function setValue(key, data) {
  registry.set(lower(keyName(key)), data);
  act("registry", `${keyName(key)} = ${data}`);
}

function environment() {
  const item = name => variables.get(lower(name)) ?? "";
  return imitate("Environment", {
    item,
    put(name, value) {
      variables.set(lower(name), String(value));
      act("variable", `${name} = ${value}`);
    },
  });
}

function shortcut(path) {
  const link = {
    targetpath: "",
    arguments: "",
    save: () => act("shortcut", `${fullPath(path)} = ${link.targetpath} ${link.arguments}`),
  };
  return imitate("Shortcut", link);
}

classes.push([
  /^wscript\.shell|72c24dd5-|f935dc22-/i,
  () => ({
    run,
    expandenvironmentstrings: expand,
    createshortcut: shortcut,
    regwrite: setValue,
    currentdirectory: parentOf(OWN_PATH),
    exec: command =>
      imitate("Exec", { exitcode: run(command), status: 1, processid: 4120, stdout: reader(""), stderr: reader("") }),
    environment: imitate("Environment", {
      item: name => (/^(process|user|system|volatile)$/i.test(name) ? environment() : environment()(name)),
    }),
    specialfolders: imitate("SpecialFolders", {
      item: name =>
        /startup/i.test(name)
          ? STARTUP
          : (variables.get(lower(name)) ?? `${HOME}\\${String(name).replace(/^my/i, "")}`),
    }),
    regread(key) {
      const known = registry.get(lower(keyName(key)));
      if (known !== undefined) return known;
      const isWindows = /^HKLM\\(software\\microsoft|system|hardware)|control panel|shell folders/i.test(keyName(key));
      return isWindows || world === "later" ? "1" : fail("Unable to open registry key", -2147024894);
    },
    popup: () => 1,
  }),
]);

const shellExecute = (file, parameters) =>
  run(`${/ /.test(file) && !/"/.test(file) ? `"${file}"` : file} ${parameters ?? ""}`);

classes.push([
  /^shell\.application|13709620-/i,
  () => ({
    shellexecute: shellExecute,
    open: shellExecute,
    namespace: place => imitate("Folder", { self: entry(NAMESPACES[place] ?? place) }),
  }),
]);

classes.push([
  /^wscript\.network/i,
  () => ({
    username: variables.get("username"),
    computername: variables.get("computername"),
    userdomain: variables.get("userdomain"),
  }),
]);

classes.push([
  /^schedule\.service/i,
  () => ({
    newtask() {
      const all = [];
      const add = () => all[all.push(imitate("Action", { path: "", arguments: "" })) - 1];
      return imitate("Task", { actions: imitate("Actions", { all, create: add }) });
    },
    getfolder: () =>
      imitate("TaskFolder", {
        registertaskdefinition(name, task) {
          for (const action of task.actions.all)
            act("task", `${name} = ${expand(`${action.path} ${action.arguments}`)}`);
        },
        registertask: (name, xml) =>
          act(
            "task",
            `${name} = ${[...String(xml).matchAll(/<(?:Command|Arguments)>([^<]*)/g)].map(it => it[1]).join(" ")}`,
          ),
        gettask: () => fail("The system cannot find the file specified", -2147024894),
      }),
  }),
]);

/** One object stands for WMI's service and for each of its classes. */
function management() {
  const answer = query =>
    collection(
      "Objects",
      /win32_process\b.*where/i.test(query)
        ? []
        : [
            imitate("Object", {
              name: "Office PC",
              caption: "Microsoft Windows 10 Pro",
              version: "10.0.19045",
              manufacturer: "Dell Inc.",
              model: "OptiPlex 7090",
              displayname: "Windows Defender",
              totalphysicalmemory: 2 ** 34,
              numberofcores: 8,
              numberoflogicalprocessors: 8,
              size: 2 ** 39,
              domain: "office.example",
              partofdomain: true,
              oslanguage: 1033,
            }),
          ],
    );
  const setString = (hive, key, name, data) => (
    setValue(`${(hive & 15) === 1 ? "HKCU" : "HKLM"}\\${key}\\${name}`, data),
    0
  );
  const method = (...values) => {
    const line = membersOf.get(values.find(value => membersOf.has(value)))?.commandline;
    return imitate("Result", { returnvalue: line ? run(line) : 0 });
  };
  return imitate("WMI", {
    get: management,
    execquery: answer,
    instancesof: answer,
    create: run,
    execmethod: method,
    execmethod_: method,
    setstringvalue: setString,
    setexpandedstringvalue: setString,
    setdwordvalue: setString,
  });
}

classes.push([/^wbemscripting\.swbemlocator/i, () => ({ connectserver: management })]);

function getObject(moniker, className) {
  noteCall("GetObject", [String(moniker)]);
  if (/^winmgmts:/i.test(moniker)) return management();
  if (/^new:/i.test(moniker) || className) return create(className ?? String(moniker).slice(4));
  if (/^script:/i.test(moniker)) fetch(String(moniker).slice(7));
  return imitate("GetObject");
}
