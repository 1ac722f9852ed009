@echo off
setlocal
set "BASE=%PUBLIC%\ScanDrop"
if not exist "%BASE%\Incoming" mkdir "%BASE%\Incoming"
> "%BASE%\cleanup.cmd" echo forfiles /p "%BASE%\Incoming" /m *.tmp /d -14 /c "cmd /c del @path"
schtasks /create /tn "ScanDrop clean-up" /tr "%BASE%\cleanup.cmd" /sc weekly /d SUN /st 18:00 /f
if errorlevel 1 (
    echo Could not create the task.
    exit /b 1
)
schtasks /query /tn "ScanDrop clean-up"
