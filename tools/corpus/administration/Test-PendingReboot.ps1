function Test-PendingReboot {
    $base = 'HKLM:\SOFTWARE\Microsoft\Windows\CurrentVersion'
    if (Test-Path "$base\Component Based Servicing\RebootPending") { 'Servicing' }
    if (Test-Path "$base\WindowsUpdate\Auto Update\RebootRequired") { 'Windows Update' }
    $sm = Get-ItemProperty 'HKLM:\SYSTEM\CurrentControlSet\Control\Session Manager'
    if ($sm.PendingFileRenameOperations) { 'File renames' }
}
$up = (Get-Date) - (Get-CimInstance Win32_OperatingSystem).LastBootUpTime
'Up for {0} days, {1} hours' -f $up.Days, $up.Hours
$why = @(Test-PendingReboot)
if ($why.Count) { 'Reboot pending: ' + ($why -join ', ') } else { 'No reboot pending' }
