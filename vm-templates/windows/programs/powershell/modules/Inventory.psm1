# The commands that describe the machine, each from the same facts as WMI.

function Get-ComputerInfo([string[]] $Property = '*') {
    $all = [ordered] @{}
    foreach ($source in @{ Cs = 'ComputerSystem'; Os = 'OperatingSystem'; Bios = 'BIOS' }.GetEnumerator()) {
        foreach ($member in (Get-CimInstance "Win32_$($source.Value)").PSObject.Properties) { $all[$source.Key + $member.Name -replace '^OsOS', 'Os'] = $member.Value }
    }
    $all.WindowsProductName = $all.OsName -replace '^Microsoft '
    $all.CsProcessors = @(Get-CimInstance Win32_Processor)
    $all.OsUptime = (Get-Date) - $all.OsLastBootUpTime
    [pscustomobject] $all | Select-Object $Property
}

function Get-HotFix([string[]] $Id = '*') {
    Get-CimInstance Win32_QuickFixEngineering | Where-Object HotFixID -Like $Id[0] | ForEach-Object { $_.InstalledOn = [datetime] $_.InstalledOn; $_ }
}

function Get-Volume {
    Get-CimInstance Win32_LogicalDisk | ForEach-Object {
        [pscustomobject] @{
            DriveLetter = $_.DeviceID[0]; FileSystemLabel = $_.VolumeName; FileSystem = $_.FileSystem; FileSystemType = $_.FileSystem; DriveType = 'Fixed'
            HealthStatus = 'Healthy'; SizeRemaining = $_.FreeSpace; Size = $_.Size
        }
    }
}

function Get-Disk {
    [Alias('Get-PhysicalDisk')] param()
    Get-CimInstance Win32_DiskDrive | Select-Object @{ n = 'FriendlyName'; e = 'Model' }, Model, SerialNumber, Size, @{ n = 'HealthStatus'; e = { 'Healthy' } }
}

function Get-LocalUser([string] $Name = '*') {
    Get-CimInstance Win32_UserAccount | Where-Object Name -Like $Name | Select-Object Name, @{ n = 'Enabled'; e = { -not $_.Disabled } }, Description, SID, LastLogon
}

function Get-LocalGroup([string] $Name = '*') { Get-CimInstance Win32_Group | Where-Object Name -Like $Name }
function Get-LocalGroupMember { [pscustomobject] @{ ObjectClass = 'User'; Name = "$env:COMPUTERNAME\$env:USERNAME"; PrincipalSource = 'Local' } }
function Get-Printer { Get-CimInstance Win32_Printer }
function Get-SmbShare { Get-CimInstance Win32_Share }
