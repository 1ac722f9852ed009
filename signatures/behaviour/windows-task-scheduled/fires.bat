@echo off
schtasks /create /sc hourly /tn Greeter /tr hostname.exe
