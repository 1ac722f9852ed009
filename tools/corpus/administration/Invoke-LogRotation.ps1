param([string]$Folder = "$env:LOCALAPPDATA\OpsTools\Logs", [int]$Keep = 5)
$ErrorActionPreference = 'Stop'
if (-not (Test-Path $Folder)) { $null = New-Item $Folder -ItemType Directory }
$log = Join-Path $Folder 'ops.log'
if (-not (Test-Path $log)) { Set-Content $log 'Log created' }

# Shift the numbered generations up by one
for ($i = $Keep - 1; $i -ge 1; $i--) {
    if (Test-Path "$log.$i") { Move-Item "$log.$i" "$log.$($i + 1)" -Force }
}
Move-Item $log "$log.1" -Force
Set-Content $log "Rotated $(Get-Date -Format 'yyyy-MM-dd HH:mm')"
Get-ChildItem $Folder | Sort-Object Name | Format-Table Name, Length -AutoSize
