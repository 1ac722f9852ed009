# Count requests by status; falls back on a few example lines
$file = "$env:TEMP\access.log"
$lines = if (Test-Path $file) { Get-Content $file } else {
    '192.0.2.4 GET /index.html 200', '192.0.2.9 GET /missing 404', '192.0.2.4 POST /form 200'
}
$count = @{}
foreach ($line in $lines) {
    if ($line -match '^(?<ip>\S+) (?<verb>[A-Z]+) (?<path>\S+) (?<code>\d{3})$') {
        $count[$Matches.code] += 1
    }
}
$count.GetEnumerator() | Sort-Object Name | ForEach-Object { '{0}: {1,5}' -f $_.Name, $_.Value }
