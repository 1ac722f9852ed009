@echo off
setlocal EnableDelayedExpansion
set "LOGS=%LOCALAPPDATA%\NightJob"
if not exist "%LOGS%" mkdir "%LOGS%"
pushd "%LOGS%" || exit /b 1
for /l %%N in (3,-1,1) do (
    set /a NEXT=%%N+1
    if exist job.%%N.log move /y job.%%N.log job.!NEXT!.log >nul
)
if exist job.log move /y job.log job.1.log >nul
>job.log echo Started %DATE% %TIME%
popd
