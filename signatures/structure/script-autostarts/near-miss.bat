reg query HKCU\Software\Microsoft\Windows\CurrentVersion\Run
