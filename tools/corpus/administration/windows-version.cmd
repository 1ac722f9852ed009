@echo off
setlocal
set "KEY=HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion"
for /f "tokens=2,*" %%A in ('reg query "%KEY%" /v ProductName ^| find "REG_SZ"') do set "PRODUCT=%%B"
for /f "tokens=3" %%A in ('reg query "%KEY%" /v CurrentBuild ^| find "REG_SZ"') do set "BUILD=%%A"
set "STATE=current"
if %BUILD% LSS 19045 set "STATE=needs upgrade"
echo %PRODUCT% build %BUILD%: %STATE%
>>"%TEMP%\versions.csv" echo %COMPUTERNAME%,%PRODUCT%,%BUILD%,%STATE%
endlocal
