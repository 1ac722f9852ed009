' Logon script: puts a shortcut to the shared notes on the desktop.
Option Explicit
Dim shell, link
Set shell = CreateObject("WScript.Shell")
Set link = shell.CreateShortcut(shell.ExpandEnvironmentStrings("%USERPROFILE%") & "\Desktop\Notes.lnk")
link.TargetPath = "C:\Windows\notepad.exe"
link.Arguments = "C:\Users\Public\notes.txt"
link.Save
shell.RegWrite "HKCU\Software\Example\Logon\Version", "3", "REG_SZ"
