' Apply the profile settings once per version
Const KEY = "HKCU\Software\ExampleCorp\Profile\"
Const WANTED = 3
Set sh = CreateObject("WScript.Shell")
On Error Resume Next
current = sh.RegRead(KEY & "Version")
If Err.Number <> 0 Then current = 0
On Error GoTo 0
If current < WANTED Then
    sh.RegWrite KEY & "Site", "Head office", "REG_SZ"
    sh.RegWrite KEY & "Applied", CStr(Date), "REG_SZ"
    sh.RegWrite KEY & "Version", WANTED, "REG_DWORD"
End If
