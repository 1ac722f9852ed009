// Processes by memory use
var fso = new ActiveXObject("Scripting.FileSystemObject");
var items = GetObject("winmgmts:\\\\.\\root\\cimv2").ExecQuery("SELECT Name, ProcessId, WorkingSetSize FROM Win32_Process");
var rows = [];
for (var e = new Enumerator(items); !e.atEnd(); e.moveNext()) {
    var p = e.item();
    rows.push({ name: p.Name, id: p.ProcessId, mb: Math.round(p.WorkingSetSize / 1048576) });
}
rows.sort(function (a, b) { return b.mb - a.mb; });
var out = fso.CreateTextFile(fso.GetSpecialFolder(2).Path + "\\processes.csv", true);
for (var i = 0; i < rows.length; i++) out.WriteLine([rows[i].name, rows[i].id, rows[i].mb].join(","));
out.Close();
