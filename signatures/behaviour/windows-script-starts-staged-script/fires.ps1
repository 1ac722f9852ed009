Set-Content "$env:TEMP\next.vbs" 'WScript.Echo "hello"'
cscript "$env:TEMP\next.vbs"
