i`E`x (-join '}''txt.ereh-saw-tennag\cilbuP\sresU\:C >yoced ohce c/ exe.dmc''=eniLdnammoC{@ stnemugrA- etaerC emaNdohteM- ssecorP_23niW emaNssalC- dohteMmiC-ekovnI'[-1..-147])
