# WMI and CIM, answered by the script host from the persona. Any computer's name stands for this one.

function Get-WmiObject {
    [CmdletBinding()]
    param([Parameter(Position = 0)] [Alias('ClassName')] [string] $Class, [Parameter(Position = 1)] [string[]] $Property, [string] $Filter, [string] $Query,
        [Alias('NS')] [string] $Namespace, [Alias('CN')] [string[]] $ComputerName, $Credential, [switch] $List, $CimSession, $OperationTimeoutSec)
    if ($List) { return [wmiclass] $Class }
    if (-not $Query) { $Query = "SELECT * FROM $Class" + $(if ($Filter) { " WHERE $Filter" }) }
    foreach ($row in [ScriptHost]::Ask('wmi', 'query', $Query)) {
        $row.PSObject.Methods.Add([psscriptmethod]::new('ConvertToDateTime', { ConvertFrom-WmiTime $args[0] }))
        if ($row.Handle) {
            $row.PSObject.Methods.Add([psscriptmethod]::new('Terminate', { [ScriptHost]::Ask('wmi', 'terminate', $this.ProcessId) }))
            $row.PSObject.Methods.Add([psscriptmethod]::new('GetOwner', { [pscustomobject] @{ User = $env:USERNAME; Domain = $env:USERDOMAIN } }))
        }
        $row
    }
}

function ConvertFrom-WmiTime([string] $Time) {
    [datetime]::ParseExact($Time.Substring(0, 14), 'yyyyMMddHHmmss', $null, 'AssumeUniversal')
}

function Get-CimInstance {
    [CmdletBinding()]
    param([Parameter(Position = 0)] [Alias('Class')] [string] $ClassName, [string[]] $Property, [string] $Filter, [string] $Query,
        [string] $Namespace, [Alias('CN')] [string[]] $ComputerName, $CimSession, $OperationTimeoutSec)
    foreach ($row in Get-WmiObject @PSBoundParameters) {
        foreach ($member in $row.PSObject.Properties) {
            if ($member.Value -is [string] -and $member.Value -match '^\d{14}\.\d{6}\+000$') { $member.Value = ConvertFrom-WmiTime $member.Value }
        }
        $row
    }
}

function Invoke-WmiMethod {
    [CmdletBinding()]
    param([Parameter(Position = 0)] [Alias('Path')] [string] $Class, [Parameter(Position = 1)] [string] $Name, [Parameter(Position = 2)] [Alias('Args')] [object[]] $ArgumentList,
        [string] $Namespace, [string[]] $ComputerName, $Credential, [switch] $EnableAllPrivileges, $Impersonation)
    if ($Name -ne 'Create') { throw [PlatformNotSupportedException] "the WMI method $Class.$Name" }
    ([wmiclass] $Class).Create($ArgumentList[0])
}

function Invoke-CimMethod {
    [CmdletBinding()]
    param([Parameter(Position = 0)] [string] $ClassName, [Parameter(Position = 1)] [hashtable] $Arguments, [Parameter(Position = 2)] [Alias('Name')] [string] $MethodName,
        [string] $Namespace, [string[]] $ComputerName, [Parameter(ValueFromPipeline)] $InputObject)
    process {
        if ($InputObject) { $InputObject.$MethodName() } else { Invoke-WmiMethod $ClassName $MethodName $Arguments.CommandLine }
    }
}

function Remove-WmiObject {
    [Alias('Remove-CimInstance')]
    param([Parameter(ValueFromPipeline)] $InputObject)
    process { if ($InputObject) { $null = $InputObject.Terminate() } }
}
