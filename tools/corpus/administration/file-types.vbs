' Count documents by extension
Option Explicit
Dim fso, counts, ext, out
Set fso = CreateObject("Scripting.FileSystemObject")
Set counts = CreateObject("Scripting.Dictionary")
Walk fso.GetFolder(CreateObject("WScript.Shell").SpecialFolders("MyDocuments"))
Set out = fso.CreateTextFile(fso.GetSpecialFolder(2) & "\file-types.txt", True)
For Each ext In counts.Keys
    out.WriteLine Left(ext & Space(10), 10) & counts(ext)
Next
out.Close

Sub Walk(folder)
    Dim f, e
    For Each f In folder.Files
        e = LCase(fso.GetExtensionName(f.Name))
        counts(e) = counts(e) + 1
    Next
    For Each f In folder.SubFolders
        If (f.Attributes And 1024) = 0 Then Walk f
    Next
End Sub
