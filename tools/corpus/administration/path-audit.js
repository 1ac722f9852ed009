// Find missing and repeated folders in the system PATH
var sh = WScript.CreateObject("WScript.Shell");
var fso = WScript.CreateObject("Scripting.FileSystemObject");
var parts = sh.Environment("System").Item("Path").split(";"), seen = {};
var out = fso.CreateTextFile(sh.ExpandEnvironmentStrings("%TEMP%\\path-audit.txt"), true);
for (var i = 0; i < parts.length; i++) {
    if (!parts[i]) continue;
    var dir = sh.ExpandEnvironmentStrings(parts[i]).replace(/\\$/, ""), key = dir.toLowerCase();
    out.WriteLine((seen[key] ? "REPEATED " : fso.FolderExists(dir) ? "ok       " : "MISSING  ") + dir);
    seen[key] = true;
}
out.Close();
