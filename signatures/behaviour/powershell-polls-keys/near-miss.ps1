"Only the name: ReadKey"
