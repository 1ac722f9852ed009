@echo off
mkdir "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Network"
echo decoy> "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Network\Cookies"
type "%LOCALAPPDATA%\Google\Chrome\User Data\Default\Network\Cookies"
exit /b 0
