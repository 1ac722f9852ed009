Set-Content "$HOME\Documents\next.vbs" 'WScript.Echo "hello"'
cscript "$HOME\Documents\next.vbs"
