# Get-Content, Set-Content and Add-Content, for a statement that has `-Encoding Byte`.

function ConvertTo-ByteOption([hashtable] $Given) {
    if ($Given.Encoding -eq 'Byte') {
        $Given.Remove('Encoding')
        $Given.AsByteStream = $true
    }
    $Given
}

function Get-ByteContent([string[]] $Path, [string[]] $LiteralPath, [string] $Encoding, [long] $ReadCount, [long] $TotalCount, [int] $Tail, [switch] $Raw, [switch] $Force) {
    $options = ConvertTo-ByteOption $PSBoundParameters
    Microsoft.PowerShell.Management\Get-Content @options
}

function Set-ByteContent([string[]] $Path, $Value, [string[]] $LiteralPath, [string] $Encoding, [switch] $Force, [switch] $NoNewline) {
    $options = ConvertTo-ByteOption $PSBoundParameters
    if ($MyInvocation.ExpectingInput) { $options.Value = @($input) }
    Microsoft.PowerShell.Management\Set-Content @options
}

function Add-ByteContent([string[]] $Path, $Value, [string[]] $LiteralPath, [string] $Encoding, [switch] $Force, [switch] $NoNewline) {
    $options = ConvertTo-ByteOption $PSBoundParameters
    if ($MyInvocation.ExpectingInput) { $options.Value = @($input) }
    Microsoft.PowerShell.Management\Add-Content @options
}
