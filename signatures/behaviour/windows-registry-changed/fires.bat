@reg add HKCU\Software\Northfield /v Seen /d 1 /f
