@echo off
rem Gathers what second line always asks for
set "OUT=%TEMP%\diag-%COMPUTERNAME%"
if not exist "%OUT%" md "%OUT%"
systeminfo > "%OUT%\systeminfo.txt"
ipconfig /all > "%OUT%\ipconfig.txt"
route print > "%OUT%\routes.txt"
tasklist /svc > "%OUT%\tasks.txt"
driverquery /fo csv > "%OUT%\drivers.csv"
dir /b "%OUT%"
echo Attach the files in %OUT% to your ticket.
