$baseline = "$env:LOCALAPPDATA\etc-baseline.xml"
$current = Get-ChildItem "$env:SystemRoot\System32\drivers\etc" -File | Get-FileHash | Select-Object Path, Hash
if (Test-Path $baseline) {
    $diff = Compare-Object (Import-Clixml $baseline) $current -Property Path, Hash
    if ($diff) { $diff | Format-Table } else { 'No changes.' }
}
else {
    $current | Export-Clixml $baseline
    "Baseline of $(@($current).Count) files written."
}
