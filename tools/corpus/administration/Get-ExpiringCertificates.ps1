param([int]$Days = 90)
$limit = (Get-Date).AddDays($Days)
$found = foreach ($store in 'Cert:\LocalMachine\My', 'Cert:\LocalMachine\Root') {
    Get-ChildItem $store | Where-Object { $_.NotAfter -lt $limit } |
        Select-Object Subject, Thumbprint, @{ n = 'DaysLeft'; e = { ($_.NotAfter - (Get-Date)).Days } }
}
if ($found) {
    $found | Sort-Object DaysLeft | Export-Csv "$env:TEMP\certificates.csv" -NoTypeInformation
}
Write-Output "$(@($found).Count) certificates expired or expiring within $Days days"
