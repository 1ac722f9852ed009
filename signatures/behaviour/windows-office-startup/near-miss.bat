@echo off
mkdir "%APPDATA%\Microsoft\Templates\Northfield"
echo decoy> "%APPDATA%\Microsoft\Templates\Northfield\letter.dotx"
exit /b 0
