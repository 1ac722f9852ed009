@echo off
rem Copies the user's documents to the backup folder, and keeps a log.
setlocal
set TARGET=C:\Backup\%USERNAME%
if not exist "%TARGET%" mkdir "%TARGET%"
xcopy "%USERPROFILE%\Documents" "%TARGET%\Documents" /e /i /y > "%TARGET%\backup.log"
if errorlevel 1 (echo Backup failed) else (echo Backup finished on %DATE% >> "%TARGET%\backup.log")
endlocal
