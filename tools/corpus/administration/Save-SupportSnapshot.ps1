# Attach the transcript to the ticket
Start-Transcript -Path "$env:TEMP\snapshot.txt" -Force
Write-Host '--- Largest processes'
Get-Process | Sort-Object WorkingSet64 -Descending |
    Select-Object -First 8 Name, Id, @{ Name = 'MB'; Expression = { [int]($_.WorkingSet64 / 1MB) } } | Out-Host
Write-Host '--- Recent updates'
Get-HotFix | Sort-Object HotFixID -Descending | Select-Object -First 5 HotFixID, Description | Out-Host
Write-Host '--- Addresses'
Get-NetIPAddress -AddressFamily IPv4 | Format-Table InterfaceAlias, IPAddress, PrefixLength | Out-Host
Stop-Transcript
