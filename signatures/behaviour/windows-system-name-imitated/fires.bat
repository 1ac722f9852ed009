@echo off
copy C:\Windows\System32\hostname.exe %TEMP%\lsass.exe
%TEMP%\lsass.exe
exit /b 0
