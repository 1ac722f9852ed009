Invoke-Expression '"Only the name: FileUtils"'
