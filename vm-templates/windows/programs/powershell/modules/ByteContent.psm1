# Get-Content, Set-Content and Add-Content, for a statement that has `-Encoding Byte`.

function ConvertTo-ByteOption([hashtable] $Given) {
    if ($Given.Encoding -eq 'Byte') {
        $Given.Remove('Encoding')
        $Given.AsByteStream = $true
        if ($Given.ContainsKey('Value')) { $Given.Value = [byte[]] $Given.Value }
    }
    $Given
}

function Get-ByteContent([string[]] $Path, [string[]] $LiteralPath, [string] $Encoding, [long] $ReadCount, [long] $TotalCount, [int] $Tail, [switch] $Raw, [switch] $Force) {
    $options = ConvertTo-ByteOption $PSBoundParameters
    Microsoft.PowerShell.Management\Get-Content @options
}

function Set-ByteContent([string[]] $Path, $Value, [string[]] $LiteralPath, [string] $Encoding, [switch] $Force, [switch] $NoNewline) {
    if ($MyInvocation.ExpectingInput) { $PSBoundParameters.Value = @($input) }
    $options = ConvertTo-ByteOption $PSBoundParameters
    Microsoft.PowerShell.Management\Set-Content @options
}

function Add-ByteContent([string[]] $Path, $Value, [string[]] $LiteralPath, [string] $Encoding, [switch] $Force, [switch] $NoNewline) {
    if ($MyInvocation.ExpectingInput) { $PSBoundParameters.Value = @($input) }
    $options = ConvertTo-ByteOption $PSBoundParameters
    Microsoft.PowerShell.Management\Add-Content @options
}
