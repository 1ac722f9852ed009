@echo off
sc create Greeter binPath= C:\Windows\System32\hostname.exe start= auto
