// Total toner orders by department
var fso = new ActiveXObject("Scripting.FileSystemObject");
var dir = fso.GetSpecialFolder(2).Path, source = dir + "\\toner.csv", totals = {};
if (!fso.FileExists(source)) {
    var seed = fso.CreateTextFile(source);
    seed.Write("Department,Count\r\nSales,3\r\nFinance,1\r\nSales,2\r\n");
    seed.Close();
}
var input = fso.OpenTextFile(source, 1);
input.SkipLine();
while (!input.AtEndOfStream) {
    var f = input.ReadLine().split(",");
    if (f.length == 2) totals[f[0]] = (totals[f[0]] || 0) + parseInt(f[1], 10);
}
input.Close();
var out = fso.CreateTextFile(dir + "\\toner-totals.csv", true);
for (var name in totals) out.WriteLine(name + "," + totals[name]);
out.Close();
