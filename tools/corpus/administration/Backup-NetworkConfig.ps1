# Save hosts and friends before a network change
$dest = "$env:USERPROFILE\Backups"
$zip = Join-Path $dest ('etc-{0:yyyyMMdd-HHmmss}.zip' -f (Get-Date))
try {
    New-Item $dest -ItemType Directory -Force -ErrorAction Stop | Out-Null
    Compress-Archive -Path "$env:SystemRoot\System32\drivers\etc\*" -DestinationPath $zip -ErrorAction Stop
    (Get-FileHash $zip -Algorithm SHA256).Hash | Set-Content "$zip.sha256"
    Write-Output "Saved $zip"
}
catch {
    Write-Error "Backup failed: $($_.Exception.Message)"
    exit 1
}
