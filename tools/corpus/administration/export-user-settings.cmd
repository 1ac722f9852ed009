@echo off
rem Keep a copy of personal settings before a rebuild
setlocal
set "OUT=%USERPROFILE%\Backups\Settings"
mkdir "%OUT%" 2>nul
reg export "HKCU\Control Panel\International" "%OUT%\region.reg" /y
reg export "HKCU\Control Panel\Mouse" "%OUT%\mouse.reg" /y
reg export "HKCU\Environment" "%OUT%\environment.reg" /y
reg add "HKCU\Software\ExampleCorp\Backup" /v LastExport /d "%DATE%" /f
echo Settings saved in %OUT%
