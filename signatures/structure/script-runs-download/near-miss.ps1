$state = Invoke-RestMethod 'https://intranet.example.com/health'
$line = 'ipconfig /all'
Invoke-Expression $line
Write-Host 'Never pipe irm into iex'
