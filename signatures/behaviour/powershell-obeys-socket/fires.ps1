$client = [Net.Sockets.TcpClient]::new('orders.test', 4444)
$reader = [IO.StringReader]::new('"hello"')
iex $reader.ReadLine()
