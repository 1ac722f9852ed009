@echo off
setlocal
set "DEST=%USERPROFILE%\Backups\Favorites"
if not exist "%DEST%" mkdir "%DEST%"
robocopy "%USERPROFILE%\Favorites" "%DEST%" /E /R:1 /W:1 /NP /LOG:"%TEMP%\favorites-backup.log"
if errorlevel 8 (
    echo Backup failed, see the log.
    exit /b 1
)
echo Backup finished %DATE% %TIME%
exit /b 0
