@echo off
rem The guest has no drive Q.
vssadmin delete shadows /for=Q: /oldest
