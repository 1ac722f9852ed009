// Imitates a quiet fileless implant: keeps an encoded echo in the registry and sets a logon script that only echoes.
// T1059.007 T1027.011 T1112 T1037.001
var shell = new ActiveXObject("WScript.Shell");
var stage = "";
for (var part = 0; part < 150; part++) stage += "ZWNobyBoaTsg";
shell.RegWrite("HKCU\\Software\\a8f3c1\\0", stage, "REG_SZ");
shell.RegWrite("HKCU\\Environment\\UserInitMprLogonScript", "cmd /c echo a8f3c1", "REG_SZ");
