@echo off
mkdir "%APPDATA%\Microsoft\Word\STARTUP"
echo decoy> "%APPDATA%\Microsoft\Word\STARTUP\greeter.dotm"
exit /b 0
