@echo off
mkdir "%USERPROFILE%\Documents\WindowsPowerShell"
echo decoy> "%USERPROFILE%\Documents\WindowsPowerShell\profile.ps1"
exit /b 0
