@echo off
rem Points the build tools at the company's package mirror.
if not exist "%APPDATA%\pip" mkdir "%APPDATA%\pip"
echo [global]> "%APPDATA%\pip\pip.ini"
echo index-url = https://mirror.corp.example/simple>> "%APPDATA%\pip\pip.ini"
reg add HKCU\Environment /v BUILD_CACHE /d "%LOCALAPPDATA%\build-cache" /f
type "%APPDATA%\pip\pip.ini"
