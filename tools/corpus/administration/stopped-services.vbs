' Automatic services that are not running
strComputer = "."
Set objWMI = GetObject("winmgmts:{impersonationLevel=impersonate}!\\" & strComputer & "\root\cimv2")
Set colItems = objWMI.ExecQuery("SELECT * FROM Win32_Service WHERE StartMode='Auto' AND State<>'Running'")
Set objFSO = CreateObject("Scripting.FileSystemObject")
Set objOut = objFSO.CreateTextFile(objFSO.GetSpecialFolder(2) & "\stopped-services.csv", True)
objOut.WriteLine "Name,DisplayName,State"
For Each objItem In colItems
    objOut.WriteLine objItem.Name & ",""" & objItem.DisplayName & """," & objItem.State
Next
objOut.Close
