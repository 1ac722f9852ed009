[CmdletBinding()]
param([ValidateRange(1, 99)][int]$WarnPercent = 15)

$rows = foreach ($d in Get-CimInstance Win32_LogicalDisk -Filter 'DriveType=3') {
    if (-not $d.Size) { continue }
    $pct = [math]::Round(100 * $d.FreeSpace / $d.Size, 1)
    if ($pct -lt $WarnPercent) { Write-Warning "$($d.DeviceID) has $pct% free" }
    [pscustomobject]@{ Drive = $d.DeviceID; SizeGB = '{0:N1}' -f ($d.Size / 1GB); FreePercent = $pct }
}
$css = '<style>table{border-collapse:collapse}td,th{border:1px solid #999;padding:4px}</style>'
$rows | ConvertTo-Html -Head $css -PreContent "<h2>Disks on $env:COMPUTERNAME</h2>" |
    Out-File "$env:TEMP\DiskReport.html" -Encoding utf8
