@echo off
echo Ask for powershell -w hidden
