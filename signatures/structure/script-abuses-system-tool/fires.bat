set tool=msh
%tool%ta http://page.test/greeter.hta
