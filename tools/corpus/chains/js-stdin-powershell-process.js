var sh=new ActiveXObject("WScript.Shell");
var x=sh.Exec("powersQZhellQZ.exe QZ-NQZoProfQZilQZe -QZCommanQZd -".replace(/QZ/g,""));
x.StdIn.WriteLine((function(a,x){var r="";for(var i=0;i<x.length;i++)r+=a[x[i]];return r;})(["W5pc2hl", "g([C", "onvert", "aG8g", "IEX ", "Vdpb", "QuZXhl", "d2l", "([Tex", ":UTF8.G", "ZCcgL", "JvY", "mRvd", "]::", "t.Enco", "BjbW", "hcnQtUH", "d1bWVu", "etStrin", "Stri", "hpZG", "ng('U3R", "e64", "1N0eW", ")))", "uZy1ma", "2Vzcy", "Rlbg=='", "dExpc3", "bGFw", "ding]:", "FromBas", "y9jIGVj", "QgJ", "IC1Bcm", "xlIE"],[4, 8, 14, 30, 9, 18, 1, 2, 13, 31, 22, 19, 21, 16, 11, 26, 15, 6, 34, 17, 28, 33, 32, 3, 29, 7, 25, 0, 10, 5, 12, 23, 35, 20, 27, 24]));
x.StdIn.WriteLine("exit");
x.StdIn.Close();
x.StdOut.ReadAll();
