# Propose account names for this month's starters
$people = @'
First,Last,Department
Ana,Moreno,Finance
Tom,O'Neill,Sales
Priya,Shah,Finance
'@ | ConvertFrom-Csv
$accounts = $people | ForEach-Object {
    $sam = ($_.First.Substring(0, 1) + $_.Last).ToLower() -replace '[^a-z]'
    [pscustomobject]@{ Account = $sam; Mail = "$sam@example.com"; Department = $_.Department }
}
$accounts | Export-Csv "$env:TEMP\starters.csv" -NoTypeInformation
Import-Csv "$env:TEMP\starters.csv" | Group-Object Department | Select-Object Name, Count
