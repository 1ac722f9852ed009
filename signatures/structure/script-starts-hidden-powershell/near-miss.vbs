CreateObject("WScript.Shell").Run "powershell -WindowStyle Hidden -File C:\Tools\backup.ps1", 0
