@echo off
reg query HKCU\Software\Northfield
echo looked > %TEMP%\note.txt
