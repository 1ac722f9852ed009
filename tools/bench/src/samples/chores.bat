@echo off
rem Some of everything that rules read: processes, files and the registry.
mkdir "%TEMP%\chores"
cd /d "%TEMP%\chores"
hostname > notes.txt
reg add HKCU\Software\Chores /v Last /d today /f
reg query HKCU\Software\Chores
cmd /c copy notes.txt copy.txt
attrib +r copy.txt
del notes.txt
