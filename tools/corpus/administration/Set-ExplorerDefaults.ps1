# Standard Explorer settings for helpdesk staff
$key = 'HKCU:\Software\Microsoft\Windows\CurrentVersion\Explorer\Advanced'
$wanted = [ordered]@{ HideFileExt = 0; LaunchTo = 1; NavPaneExpandToCurrentFolder = 1 }
foreach ($e in $wanted.GetEnumerator()) {
    $now = (Get-ItemProperty $key -Name $e.Key -ErrorAction SilentlyContinue).($e.Key)
    if ($now -ne $e.Value) {
        New-ItemProperty $key -Name $e.Key -Value $e.Value -PropertyType DWord -Force | Out-Null
        Write-Host "$($e.Key): '$now' -> $($e.Value)"
    }
}
