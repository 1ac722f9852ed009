@echo off
reg query HKCU\Software\Wine
echo looked > %TEMP%\note.txt
