CreateObject("WScript.Shell").Run "powershell -enc aABvAHMAdABuAGEAbQBlAA==", 0
