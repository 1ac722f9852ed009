@echo off
powershell -enc ZQBjAGgAbwAgAGgAaQA=
