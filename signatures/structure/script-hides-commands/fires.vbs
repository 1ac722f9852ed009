CreateObject("WScr" & Chr(105) & "pt.Shell").Run "hostname"
