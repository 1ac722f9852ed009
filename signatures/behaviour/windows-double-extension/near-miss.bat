@echo off
echo decoy> "%TEMP%\invoice.exe.txt"
exit /b 0
