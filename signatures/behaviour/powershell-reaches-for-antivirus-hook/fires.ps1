Invoke-Expression ('"Only the name: Amsi' + 'Utils"')
