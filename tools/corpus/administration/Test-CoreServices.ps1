# Morning check of the services we rely on
$log = "$env:TEMP\service-check.log"
foreach ($name in 'Dnscache', 'EventLog', 'Schedule', 'Spooler', 'W32Time', 'Winmgmt') {
    $svc = Get-Service -Name $name -ErrorAction SilentlyContinue
    $state = if ($svc) { $svc.Status } else { 'Missing' }
    switch ($state) {
        'Running' { $colour = 'Green' }
        'Missing' { $colour = 'Red' }
        default   { $colour = 'Yellow' }
    }
    $line = '{0:s} {1,-12} {2}' -f (Get-Date), $name, $state
    Write-Host $line -ForegroundColor $colour
    Add-Content -Path $log -Value $line
}
