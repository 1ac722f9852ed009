@echo off
mkdir "%USERPROFILE%\Documents\WindowsPowerShell"
echo decoy> "%USERPROFILE%\Documents\WindowsPowerShell\greeter.ps1"
exit /b 0
