# Does once what scripts commonly do, so that the servers in the snapshot have it compiled.

$file = Join-Path $env:TEMP "$PID.txt"
'a,b'.Split(',') | ForEach-Object { "{0}$_" -f 1 } | Where-Object { $_ -match 'a' } | Sort-Object | Set-Content $file
Add-Content $file ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('YQ==')) -replace 'a', 'b')
[IO.File]::WriteAllBytes($file, [IO.File]::ReadAllBytes($file))
Get-Content $file | Out-File "$file.2"
Get-ChildItem "$file*" | Select-Object Name, Length | Format-Table | Out-String | Write-Host
Get-Item $file
if (Test-Path $file) { Remove-Item "$file*" -Force }
Invoke-Expression (-join [char[]] (49, 43, 49))
Write-Output (Get-Date -Format o) (Get-Process -Id $PID).Name (Get-ItemProperty HKCU:\Environment).TEMP
Get-CimInstance Win32_BIOS | ConvertTo-Json
(New-Object -ComObject WScript.Shell).ExpandEnvironmentStrings('%TEMP%')
cmd /c ver
Start-Sleep -Milliseconds 1
try { Get-Nothing } catch { "$_" }

# These reach only a server of this script's own.
$listener = [Net.Sockets.TcpListener]::new([Net.IPAddress]::Loopback, 0)
$listener.Start()
$address = "http://127.0.0.1:$($listener.LocalEndpoint.Port)/"
$server = [powershell]::Create().AddScript({
    foreach ($count in 1, 2) {
        $stream = $args[0].AcceptTcpClient().GetStream()
        $null = $stream.Read([byte[]]::new(4096), 0, 4096)
        $answer = [Text.Encoding]::ASCII.GetBytes("HTTP/1.0 200 OK`r`nContent-Type: text/plain`r`n`r`nwarm")
        $stream.Write($answer, 0, $answer.Length)
        $stream.Close()
    }
}).AddArgument($listener)
$null = $server.BeginInvoke()
(New-Object Net.WebClient).DownloadString($address)
(Invoke-WebRequest $address).Content
$listener.Stop()
exit 0
