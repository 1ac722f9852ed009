@echo off
powershell -enc ZQBjAGgAbwAgAGgAaQA=
exit /b 0
