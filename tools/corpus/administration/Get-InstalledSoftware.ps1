<#
.SYNOPSIS
Lists installed programs from the uninstall keys.
#>
$keys = 'HKLM:\SOFTWARE\Microsoft\Windows\CurrentVersion\Uninstall\*',
        'HKLM:\SOFTWARE\WOW6432Node\Microsoft\Windows\CurrentVersion\Uninstall\*'
$apps = Get-ItemProperty $keys -ErrorAction SilentlyContinue |
    Where-Object { $_.DisplayName -and -not $_.SystemComponent } |
    Select-Object DisplayName, DisplayVersion, Publisher |
    Sort-Object DisplayName -Unique
$apps | Export-Csv "$env:TEMP\software.csv" -NoTypeInformation -Encoding UTF8
"Found $(@($apps).Count) programs"
