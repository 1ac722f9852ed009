if exist Z:\no-such-file vssadmin delete shadows /for=Z: /all
