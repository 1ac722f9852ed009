@echo off
mkdir "%USERPROFILE%\Documents\Outlook Files"
echo decoy> "%USERPROFILE%\Documents\Outlook Files\archive.pst"
type "%USERPROFILE%\Documents\Outlook Files\archive.pst"
exit /b 0
