# Quarterly review of local accounts
$admins = @(Get-LocalGroupMember -SID 'S-1-5-32-544' -ErrorAction SilentlyContinue | ForEach-Object { $_.SID.Value })
$report = Get-LocalUser | ForEach-Object {
    [pscustomobject]@{
        Name      = $_.Name
        Enabled   = $_.Enabled
        LastLogon = $_.LastLogon
        IsAdmin   = $admins -contains $_.SID.Value
    }
}
$report | Export-Csv "$env:TEMP\local-accounts.csv" -NoTypeInformation
$report | Format-Table
