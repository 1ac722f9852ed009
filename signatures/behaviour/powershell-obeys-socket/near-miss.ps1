[Net.Sockets.TcpClient]::new('orders.test', 4444).Connected
