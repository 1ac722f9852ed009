# Unlike Invoke-WebRequest -OutFile, this saves nothing.
(Invoke-WebRequest 'https://intranet.example.com/health').StatusCode
