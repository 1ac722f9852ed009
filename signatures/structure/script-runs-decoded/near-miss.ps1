[IO.File]::WriteAllBytes('logo.txt', [Convert]::FromBase64String('aG9zdG5hbWU='))
