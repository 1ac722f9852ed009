@echo off
powershell.exe -NoProfile -ExecutionPolicy RemoteSigned -Command "Write-Output sample"
