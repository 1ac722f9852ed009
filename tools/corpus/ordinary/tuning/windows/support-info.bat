@echo off
rem Collects what the service desk asks for.
set OUT=%USERPROFILE%\Desktop\support-info.txt
ver > "%OUT%"
hostname >> "%OUT%"
whoami >> "%OUT%"
ipconfig /all >> "%OUT%"
ping -n 2 intranet.example.com >> "%OUT%"
echo Please attach %OUT% to your ticket.
