' Free space on fixed drives
Const GB = 1073741824
Set fso = CreateObject("Scripting.FileSystemObject")
Set out = fso.CreateTextFile(fso.GetSpecialFolder(2) & "\diskspace.txt", True)
For Each d In fso.Drives
    If d.DriveType = 2 Then
        If d.IsReady Then
            out.WriteLine d.DriveLetter & ": " & FormatNumber(d.FreeSpace / GB, 1) & " GB free (" & _
                FormatPercent(d.FreeSpace / d.TotalSize, 0) & ")"
        End If
    End If
Next
out.Close
