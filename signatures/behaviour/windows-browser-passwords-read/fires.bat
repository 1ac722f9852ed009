@echo off
mkdir "%LOCALAPPDATA%\Google\Chrome\User Data\Default"
echo decoy> "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Login Data"
type "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Login Data"
exit /b 0
