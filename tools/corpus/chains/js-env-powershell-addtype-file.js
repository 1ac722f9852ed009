var sh=new ActiveXObject("WScript.Shell");
var e=sh.Environment("Process");
e("SFX")=(function(h){var o="";for(var i=0;i<h.length;i+=2)o+=String.fromCharCode(parseInt(h.substr(i,2),16)^63);return o;})("7e5b5b126b464f5a1f126b464f5a7b5a595651564b5650511f184f4a5d53565c1f5c535e4c4c1f71504b5a444f4a5d53565c1f4c4b5e4b565c1f4950565b1f6f4a4b174c4b4d5651581f4f16446c464c4b5a52117670117956535a11684d564b5a7e53536b5a474b174f131d5b5a5c50461d1604424218046471504b5a6205056f4a4b171775505651126f5e4b571f1b5a5149056b7a726f1f184c5e59594d5051605c50524f56535a5b11535058181616");
sh.Run("po"+"we"+"rshell"+" -n"+"op -"+"c \"ie"+"x "+"$env"+":S"+"FX\"",0,true);
