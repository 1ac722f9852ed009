WScript.Echo("a sample");
