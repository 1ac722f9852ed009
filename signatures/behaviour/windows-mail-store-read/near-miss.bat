@echo off
mkdir "%USERPROFILE%\Documents\Outlook Files"
echo decoy> "%USERPROFILE%\Documents\Outlook Files\notes.txt"
type "%USERPROFILE%\Documents\Outlook Files\notes.txt"
exit /b 0
