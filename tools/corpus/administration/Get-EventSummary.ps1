param([int]$Hours = 24)
$filter = @{ LogName = 'System', 'Application'; Level = 1, 2; StartTime = (Get-Date).AddHours(-$Hours) }
$events = Get-WinEvent -FilterHashtable $filter -MaxEvents 500 -ErrorAction SilentlyContinue
if (-not $events) {
    Write-Host "No errors in the last $Hours hours."
    return
}
$events | Group-Object ProviderName | Sort-Object Count -Descending |
    Select-Object -First 10 Count, Name |
    Tee-Object -FilePath "$env:TEMP\event-summary.txt"
