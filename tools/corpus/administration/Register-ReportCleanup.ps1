# Weekly clean-up of old generated reports
$root = "$env:LOCALAPPDATA\OpsTools"
New-Item "$root\Reports" -ItemType Directory -Force | Out-Null
@'
Get-ChildItem "$env:LOCALAPPDATA\OpsTools\Reports" -Filter *.tmp |
    Where-Object LastWriteTime -lt (Get-Date).AddDays(-30) | Remove-Item
'@ | Set-Content "$root\cleanup.ps1"
$task = @{
    TaskName = 'OpsTools report clean-up'
    Action   = New-ScheduledTaskAction -Execute 'powershell.exe' -Argument "-NoProfile -ExecutionPolicy RemoteSigned -File `"$root\cleanup.ps1`""
    Trigger  = New-ScheduledTaskTrigger -Weekly -DaysOfWeek Friday -At '16:00'
    Settings = New-ScheduledTaskSettingsSet -StartWhenAvailable
}
Register-ScheduledTask @task -Force
