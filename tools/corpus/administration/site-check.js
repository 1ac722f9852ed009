// Append the portal's status to a log
var url = "https://portal.example/status", result;
var started = new Date();
try {
    var http = new ActiveXObject("MSXML2.ServerXMLHTTP.6.0");
    http.setTimeouts(5000, 5000, 5000, 10000);
    http.open("GET", url, false);
    http.send();
    result = http.status + " " + http.statusText;
} catch (err) {
    result = "failed: " + err.message;
}
var fso = new ActiveXObject("Scripting.FileSystemObject");
var log = fso.OpenTextFile(fso.BuildPath(fso.GetSpecialFolder(2).Path, "site-check.log"), 8, true);
log.WriteLine(started.toUTCString() + " " + result + " (" + (new Date() - started) + " ms)");
log.Close();
