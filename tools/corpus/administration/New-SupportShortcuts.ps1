$folder = Join-Path ([Environment]::GetFolderPath('Desktop')) 'Support tools'
[void][IO.Directory]::CreateDirectory($folder)
$shell = New-Object -ComObject WScript.Shell
$tools = @{ 'System Information' = 'msinfo32.exe'; 'Remote Desktop' = 'mstsc.exe'; 'Task Manager' = 'taskmgr.exe' }
foreach ($name in $tools.Keys) {
    $lnk = $shell.CreateShortcut("$folder\$name.lnk")
    $lnk.TargetPath = "$env:SystemRoot\System32\$($tools[$name])"
    $lnk.Description = $name
    $lnk.Save()
}
Write-Host "Created $($tools.Count) shortcuts in $folder"
