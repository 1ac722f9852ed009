' Writes the company's standard mail signature for the current user.
Option Explicit
Dim fso, shell, folder, user, out
Set fso = CreateObject("Scripting.FileSystemObject")
Set shell = CreateObject("WScript.Shell")
user = shell.ExpandEnvironmentStrings("%USERNAME%")
folder = shell.ExpandEnvironmentStrings("%APPDATA%") & "\Signatures"
If Not fso.FolderExists(folder) Then fso.CreateFolder folder
Set out = fso.CreateTextFile(folder & "\Company.txt", True)
out.WriteLine "Kind regards,"
out.WriteLine user & " <" & LCase(user) & "@corp.example>"
out.Close
