Copy-Item 'C:\Decoy\Login Data' 'D:\Backup'
