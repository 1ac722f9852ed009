schtasks /create /tn Backup /sc daily /tr C:\Tools\backup.bat
