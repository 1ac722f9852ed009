[Reflection.Assembly]::Load('System.Web').FullName
