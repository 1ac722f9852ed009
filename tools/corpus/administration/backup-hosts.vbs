' Dated copy of the hosts file
Function Pad(n)
    Pad = Right("0" & n, 2)
End Function
Set sh = CreateObject("WScript.Shell")
Set fso = CreateObject("Scripting.FileSystemObject")
dest = sh.ExpandEnvironmentStrings("%LOCALAPPDATA%\HostsBackup")
If Not fso.FolderExists(dest) Then fso.CreateFolder dest
copyName = dest & "\hosts-" & Year(Date) & Pad(Month(Date)) & Pad(Day(Date)) & ".txt"
fso.CopyFile sh.ExpandEnvironmentStrings("%windir%\System32\drivers\etc\hosts"), copyName, True
sh.LogEvent 4, "Hosts file saved as " & copyName
