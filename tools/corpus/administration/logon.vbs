' Record the logon and make sure the work folder exists
Option Explicit
Const ForAppending = 8
Dim net, sh, fso, work, ts
Set net = CreateObject("WScript.Network")
Set sh = CreateObject("WScript.Shell")
Set fso = CreateObject("Scripting.FileSystemObject")
work = fso.BuildPath(sh.SpecialFolders("MyDocuments"), "Work")
If Not fso.FolderExists(work) Then fso.CreateFolder work
Set ts = fso.OpenTextFile(work & "\logons.log", ForAppending, True)
ts.WriteLine Now & vbTab & net.UserName & vbTab & net.ComputerName
ts.Close
