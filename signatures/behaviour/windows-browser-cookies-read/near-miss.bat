@echo off
mkdir "%LOCALAPPDATA%\Google\Chrome\User Data\Default"
echo decoy> "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Preferences"
type "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Preferences"
exit /b 0
