"Only the name: GetAsyncKeyState"
