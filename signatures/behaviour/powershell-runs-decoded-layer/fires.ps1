iex ([Text.Encoding]::ASCII.GetString([Convert]::FromBase64String('J2hlbGxvJw==')))
