$bytes = [IO.File]::ReadAllBytes("$PSHOME\Json.More.dll")
[Reflection.Assembly]::Load($bytes).FullName
