@echo off
rem Makes the folders that each customer project starts with.
set ROOT=%USERPROFILE%\Documents\Projects\Harbour
for %%D in (Contracts Drawings Invoices Letters) do if not exist "%ROOT%\%%D" mkdir "%ROOT%\%%D"
echo Opened on %DATE% by %USERNAME%> "%ROOT%\readme.txt"
dir /b "%ROOT%"
