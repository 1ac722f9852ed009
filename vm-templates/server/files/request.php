<?php
// Runs before a PHP sample, and fakes a web request. Every request parameter is a harmless command, valid both in PHP
// and in a shell, so a web shell reveals itself by running it.

final class Request implements ArrayAccess, Countable, IteratorAggregate
{
    private const COMMAND = '`true from-the-request`;';
    private static bool $wasRead = false;

    private static function read(): string
    {
        if (!self::$wasRead) {
            self::$wasRead = true;
            file_put_contents('php://stderr', "php: the script read a web request\n");
        }
        return self::COMMAND;
    }

    public function offsetExists(mixed $offset): bool
    {
        return self::read() !== '';
    }

    public function offsetGet(mixed $offset): mixed
    {
        return self::read();
    }

    public function offsetSet(mixed $offset, mixed $value): void
    {
    }

    public function offsetUnset(mixed $offset): void
    {
    }

    public function count(): int
    {
        return count([self::read()]);
    }

    public function getIterator(): Iterator
    {
        return new ArrayIterator(['q' => self::read()]);
    }
}

$_GET = $_POST = $_COOKIE = $_REQUEST = new Request();
$_SERVER += ['REQUEST_METHOD' => 'POST', 'REQUEST_URI' => '/index.php', 'HTTP_HOST' => 'www.northfield.example',
    'REMOTE_ADDR' => '203.0.113.9', 'HTTP_USER_AGENT' => 'Mozilla/5.0', 'DOCUMENT_ROOT' => getcwd()];
