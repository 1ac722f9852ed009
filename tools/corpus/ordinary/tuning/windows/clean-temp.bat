@echo off
rem Removes what the report tool leaves behind.
mkdir "%TEMP%\reports"
for %%n in (1 2 3) do echo draft > "%TEMP%\reports\draft%%n.tmp"
del /q /f "%TEMP%\reports\*.tmp"
rmdir /s /q "%TEMP%\reports"
echo Done.
