$to = Join-Path $env:TEMP 'viewer-setup.exe'
Invoke-WebRequest -Uri 'https://software.example.com/viewer-setup.exe' -OutFile $to
Start-Process $to -ArgumentList '/quiet /norestart' -Wait
