@echo off
mkdir C:\Northfield
copy C:\Windows\System32\hostname.exe C:\Northfield\greeter.exe
reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v Greeter /d C:\Northfield\greeter.exe /f
exit /b 0
