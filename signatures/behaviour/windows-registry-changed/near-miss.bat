@reg query HKCU\Environment
