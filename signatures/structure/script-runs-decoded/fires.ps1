iex ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String('aG9zdG5hbWU=')))
