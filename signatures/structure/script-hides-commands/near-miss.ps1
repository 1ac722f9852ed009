$scheme = 'https'
$server = 'intranet.example.com'
Invoke-WebRequest ("{0}://{1}/health" -f $scheme, $server)
