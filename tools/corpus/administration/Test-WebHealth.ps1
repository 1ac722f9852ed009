[Net.ServicePointManager]::SecurityProtocol = [Net.SecurityProtocolType]::Tls12
$results = foreach ($url in 'https://example.com/', 'https://intranet.example/health') {
    $timer = [Diagnostics.Stopwatch]::StartNew()
    try {
        $status = (Invoke-WebRequest $url -UseBasicParsing -TimeoutSec 10).StatusCode
    }
    catch { $status = $_.Exception.Message }
    finally { $timer.Stop() }
    [pscustomobject]@{ Url = $url; Status = $status; Milliseconds = $timer.ElapsedMilliseconds }
}
$results | ConvertTo-Json | Set-Content "$env:TEMP\web-health.json"
$results | Format-Table -AutoSize
