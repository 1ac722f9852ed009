@echo off
copy C:\Windows\System32\hostname.exe %TEMP%\greeter.exe
reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v Greeter /d %TEMP%\greeter.exe /f
exit /b 0
