@echo off
reg query HKLM\System\CurrentControlSet\Services\Schedule /v ImagePath
