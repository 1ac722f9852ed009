# Microsoft Defender's settings. They are written to the keys that Windows keeps them in, where the monitor sees them.

$Root = 'HKEY_LOCAL_MACHINE\SOFTWARE\Microsoft\Windows Defender'
$Exclusions = @{ ExclusionPath = 'Paths'; ExclusionExtension = 'Extensions'; ExclusionProcess = 'Processes'; ExclusionIpAddress = 'IpAddresses' }

function Set-MpPreference {
    for ($index = 0; $index -lt $args.Count; $index++) {
        $name = "$($args[$index])".Trim('-:'.ToCharArray())
        $values = if ($index + 1 -lt $args.Count -and "$($args[$index + 1])" -notlike '-*') { $args[++$index] } else { $true }
        $kind = $Exclusions.Keys -like "$name*" | Select-Object -First 1
        if ($kind) {
            $values | ForEach-Object { [Microsoft.Win32.Registry]::SetValue("$Root\Exclusions\$($Exclusions[$kind])", "$_", 0) }
        } elseif ($name -notin 'Force', 'ErrorAction', 'EA') {
            [Microsoft.Win32.Registry]::SetValue("$Root\Real-Time Protection", $name, [int] ("$values" -notin 'False', '0', 'Disabled'))
        }
    }
}

function Add-MpPreference { Set-MpPreference @args }

function Get-MpPreference {
    $all = @{ DisableRealtimeMonitoring = [bool] [Microsoft.Win32.Registry]::GetValue("$Root\Real-Time Protection", 'DisableRealtimeMonitoring', 0) }
    $Exclusions.Keys | ForEach-Object { $all[$_] = (Get-Item "Registry::$Root\Exclusions\$($Exclusions[$_])" -ErrorAction Ignore).Property }
    [pscustomobject] $all
}

function Get-MpComputerStatus {
    [pscustomobject] @{
        AMServiceEnabled = $true; AntivirusEnabled = $true; RealTimeProtectionEnabled = -not (Get-MpPreference).DisableRealtimeMonitoring
        AntivirusSignatureLastUpdated = (Get-Date).Date; AntivirusSignatureAge = 0
    }
}
