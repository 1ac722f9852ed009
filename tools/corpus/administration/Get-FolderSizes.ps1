function Format-Size([double]$Bytes) {
    if ($Bytes -ge 1GB) { '{0:N2} GB' -f ($Bytes / 1GB) }
    elseif ($Bytes -ge 1MB) { '{0:N1} MB' -f ($Bytes / 1MB) }
    else { '{0:N0} KB' -f ($Bytes / 1KB) }
}
'Desktop', 'Documents', 'Downloads', 'Pictures' | ForEach-Object {
    $m = Get-ChildItem (Join-Path $HOME $_) -Recurse -File -ErrorAction SilentlyContinue |
        Measure-Object Length -Sum
    [pscustomobject]@{ Folder = $_; Files = [int]$m.Count; Size = Format-Size $m.Sum }
} | Format-Table -AutoSize
