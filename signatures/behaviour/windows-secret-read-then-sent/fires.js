// Reads a made-up wallet, and sends nothing of it.
var files = new ActiveXObject("Scripting.FileSystemObject"), http = new ActiveXObject("MSXML2.XMLHTTP");
var path = new ActiveXObject("WScript.Shell").ExpandEnvironmentStrings("%USERPROFILE%") + "\\AppData\\Local\\Temp\\wallet.dat";
files.CreateTextFile(path, true).Close();
files.OpenTextFile(path, 1).Close();
http.open("POST", "http://collector.test/in", false);
http.send("hello");
