[Reflection.Assembly]::Load('System.Web')
Invoke-RestMethod 'https://intranet.example.com/health'
