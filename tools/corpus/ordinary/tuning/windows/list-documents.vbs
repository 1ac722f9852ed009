' Writes a table of the user's documents and their sizes.
Option Explicit
Dim fso, shell, home, table, file
Set fso = CreateObject("Scripting.FileSystemObject")
Set shell = CreateObject("WScript.Shell")
home = shell.ExpandEnvironmentStrings("%USERPROFILE%")
Set table = fso.CreateTextFile(home & "\Desktop\documents.csv", True)
For Each file In fso.GetFolder(home & "\Documents").Files
    table.WriteLine file.Name & ";" & file.Size
Next
table.Close
WScript.Echo "Written to the desktop."
