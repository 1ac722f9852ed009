Set-MpPreference -DisableRealtimeMonitoring $false
Add-MpPreference -ExclusionPath 'D:\Databases'
