' Network adapter settings for the asset sheet
Function ListOf(v)
    If IsArray(v) Then ListOf = Join(v, ", ") Else ListOf = "(none)"
End Function
Set fso = CreateObject("Scripting.FileSystemObject")
Set out = fso.CreateTextFile(fso.GetSpecialFolder(2) & "\adapters.txt", True)
For Each nic In GetObject("winmgmts:").ExecQuery("SELECT * FROM Win32_NetworkAdapterConfiguration WHERE IPEnabled=True")
    out.WriteLine nic.Description
    out.WriteLine "  MAC:     " & nic.MACAddress
    out.WriteLine "  IP:      " & ListOf(nic.IPAddress)
    out.WriteLine "  Gateway: " & ListOf(nic.DefaultIPGateway)
Next
out.Close
