@echo off
echo decoy> "%TEMP%\invoice.pdf.exe"
exit /b 0
