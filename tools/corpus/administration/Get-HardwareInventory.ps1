# Hardware summary for the asset register
$out = Join-Path $env:USERPROFILE 'Documents\Inventory'
New-Item -ItemType Directory -Path $out -Force | Out-Null
$cs = Get-CimInstance Win32_ComputerSystem
$os = Get-CimInstance Win32_OperatingSystem
$cpu = Get-CimInstance Win32_Processor | Select-Object -First 1
$info = [pscustomobject]@{
    Computer = $env:COMPUTERNAME
    Model    = '{0} {1}' -f $cs.Manufacturer, $cs.Model
    Serial   = (Get-CimInstance Win32_BIOS).SerialNumber
    CPU      = $cpu.Name
    MemoryGB = [math]::Round($cs.TotalPhysicalMemory / 1GB, 1)
    OS       = $os.Caption
    Build    = $os.BuildNumber
}
$info | Format-List
$info | Export-Csv (Join-Path $out "$env:COMPUTERNAME.csv") -NoTypeInformation
