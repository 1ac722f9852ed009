$stream = (New-Object Net.Sockets.TcpClient('mail.example.com', 25)).GetStream()
$stream.Close()
