# Bring the timesheet client's settings up to date
$path = "$env:APPDATA\Timesheet\settings.xml"
if (-not (Test-Path $path)) {
    New-Item (Split-Path $path) -ItemType Directory -Force | Out-Null
    '<settings><add key="Server" value="old.example"/><add key="Timeout" value="30"/></settings>' | Set-Content $path
}
Copy-Item $path "$path.bak" -Force
[xml]$xml = Get-Content $path -Raw
$xml.SelectSingleNode("//add[@key='Server']").SetAttribute('value', 'time.example')
$xml.Save($path)
$xml.settings.add | ForEach-Object { "$($_.key) = $($_.value)" }
