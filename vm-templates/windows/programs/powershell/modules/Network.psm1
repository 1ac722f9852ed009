# The commands for the network's settings, for names, and for BITS.

function Get-NetAdapter {
    Get-CimInstance Win32_NetworkAdapter | ForEach-Object {
        [pscustomobject] @{ Name = $_.NetConnectionID; InterfaceDescription = $_.Name; ifIndex = $_.Index; Status = 'Up'; MacAddress = $_.MACAddress -replace ':', '-'; LinkSpeed = '1 Gbps' }
    }
}

function Get-NetIPAddress {
    Get-CimInstance Win32_NetworkAdapter | ForEach-Object {
        [pscustomobject] @{ IPAddress = $_.IPAddress[0]; InterfaceAlias = $_.NetConnectionID; InterfaceIndex = $_.Index; AddressFamily = 'IPv4'; PrefixLength = 24; PrefixOrigin = 'Dhcp' }
    }
}

function Get-DnsClientServerAddress {
    Get-CimInstance Win32_NetworkAdapter | ForEach-Object { [pscustomobject] @{ InterfaceAlias = $_.NetConnectionID; ServerAddresses = $_.DNSServerSearchOrder } }
}

function Get-NetIPConfiguration {
    Get-CimInstance Win32_NetworkAdapter | ForEach-Object {
        [pscustomobject] @{
            InterfaceAlias = $_.NetConnectionID; IPv4Address = Get-NetIPAddress; IPv4DefaultGateway = [pscustomobject] @{ NextHop = $_.DefaultIPGateway[0] }
            DNSServer = Get-DnsClientServerAddress; NetAdapter = Get-NetAdapter
        }
    }
}

function Resolve-DnsName([string] $Name, [string] $Type = 'A') {
    if ($Type -notin 'A', 'AAAA', 'A_AAAA') {
        return [ScriptHost]::Ask('web', 'textRecords', $Name, $Type) | ForEach-Object { [pscustomobject] @{ Name = $Name; Type = 'TXT'; Strings = @($_); Text = @($_) } }
    }
    [Net.Dns]::GetHostAddresses($Name) | ForEach-Object { [pscustomobject] @{ Name = $Name; Type = 'A'; IPAddress = "$_" } }
}

# The simulated internet answers for every name that it resolves.
function Test-Connection([Alias('TargetName')] [string[]] $ComputerName, [int] $Count = 4, [switch] $Quiet) {
    foreach ($name in $ComputerName) {
        $address = [Net.Dns]::GetHostAddresses($name)[0]
        if ($Quiet) { $true } else { 1..$Count | ForEach-Object { [pscustomobject] @{ Address = $name; IPV4Address = $address; ResponseTime = 12; StatusCode = 0 } } }
    }
}

function Test-NetConnection([string] $ComputerName = 'localhost', [int] $Port, [string] $InformationLevel) {
    $address = [Net.Dns]::GetHostAddresses($ComputerName)[0]
    $isOpen = try { $Port -and [Net.Sockets.TcpClient]::new($ComputerName, $Port).Connected } catch { $false }
    if ($InformationLevel -eq 'Quiet') { return $isOpen -or -not $Port }
    [pscustomobject] @{ ComputerName = $ComputerName; RemoteAddress = $address; RemotePort = $Port; PingSucceeded = $true; TcpTestSucceeded = $isOpen }
}

function Start-BitsTransfer([string[]] $Source, [string[]] $Destination = '.', [string] $TransferType) {
    if ($TransferType -like 'Upload*') { throw [PlatformNotSupportedException] 'uploads by BITS' }
    for ($index = 0; $index -lt $Source.Count; $index++) {
        $path = $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Destination[$index % $Destination.Count])
        if ([IO.Directory]::Exists($path)) { $path = Join-Path $path ($Source[$index] -replace '\?.*|.*[/\\]') }
        [ScriptHost]::Ask('transfers', 'download', $Source[$index], $path)
    }
}
