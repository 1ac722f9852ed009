@echo off
copy C:\Windows\System32\hostname.exe %TEMP%\greeter.exe
%TEMP%\greeter.exe
exit /b 0
