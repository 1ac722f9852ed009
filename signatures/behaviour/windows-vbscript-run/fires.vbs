WScript.Echo "a sample"
