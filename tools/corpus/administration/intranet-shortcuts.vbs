Option Explicit
Dim sh, link
Set sh = WScript.CreateObject("WScript.Shell")
Set link = sh.CreateShortcut(sh.SpecialFolders("Desktop") & "\Helpdesk.url")
link.TargetPath = "https://helpdesk.example/"
link.Save
With sh.CreateShortcut(sh.SpecialFolders("Desktop") & "\Notepad.lnk")
    .TargetPath = sh.ExpandEnvironmentStrings("%windir%\System32\notepad.exe")
    .WorkingDirectory = sh.SpecialFolders("MyDocuments")
    .Description = "Text editor"
    .Save
End With
