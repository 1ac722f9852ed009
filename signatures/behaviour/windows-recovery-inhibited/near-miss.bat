@echo off
echo vssadmin list shadows
