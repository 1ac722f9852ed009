@echo off
echo schtasks /create /tn Greeter /tr hostname.exe
