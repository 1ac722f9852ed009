@echo off
setlocal
set /a DOWN=0
for %%S in (Dhcp Dnscache EventLog Spooler) do call :check %%S
echo %DOWN% service(s) not running
exit /b %DOWN%

:check
sc query %1 | find "RUNNING" >nul
if errorlevel 1 (
    echo [DOWN] %1
    set /a DOWN+=1
) else echo [ OK ] %1
goto :eof
