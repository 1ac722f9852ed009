vssadmin list shadows
