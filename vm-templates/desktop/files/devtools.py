"""A client for Chromium's DevTools protocol, over a pair of pipes that no page can reach."""

import json
import os
import select
import subprocess
from collections.abc import Callable
from typing import Any

Message = dict[str, Any]

# This is in guest time, which is skipped only while the driver pauses.
PATIENCE_SECONDS = 40


class Refused(Exception):
    """The browser did not carry a command out, mostly because its page has gone."""


class DevTools:
    def __init__(self, command: list[str], on_event: Callable[[str, Message, str], None]) -> None:
        (commands, self.to_browser), (self.from_browser, answers) = os.pipe(), os.pipe()
        script = f'exec "$@" --remote-debugging-pipe 3</dev/fd/{commands} 4>/dev/fd/{answers}'
        self.group = subprocess.Popen(["sh", "-c", script, "-", *command], pass_fds=[commands, answers],
                                      process_group=0).pid
        os.close(commands)
        os.close(answers)
        self.on_event, self.last_id, self.unread = on_event, 0, b""
        self.answers: dict[int, Message] = {}
        self.patience: float | None = PATIENCE_SECONDS

    def send(self, method: str, session: str = "", **params: object) -> int:
        self.last_id += 1
        message = {"id": self.last_id, "method": method, "params": params} | ({"sessionId": session} if session else {})
        with open(self.to_browser, "wb", closefd=False) as pipe:
            pipe.write(json.dumps(message).encode() + b"\0")
        return self.last_id

    def call(self, method: str, session: str = "", **params: object) -> Message:
        number = self.send(method, session, **params)
        while number not in self.answers:
            if not self.listen(self.patience):
                raise TimeoutError("the page does not answer")
        answer = self.answers.pop(number)
        if "error" in answer:
            raise Refused(answer["error"]["message"])
        return dict(answer["result"])

    def listen(self, seconds: float | None = 0) -> bool:
        """Handles the browser's pending messages, and returns whether there were any."""
        if not select.select([self.from_browser], [], [], seconds)[0]:
            return False
        more = os.read(self.from_browser, 1 << 20)
        if not more:
            raise EOFError("the browser has ended")
        *whole, self.unread = (self.unread + more).split(b"\0")
        for message in map(json.loads, whole):
            if "id" in message:
                self.answers[message["id"]] = message
            else:
                self.on_event(message["method"], message["params"], message.get("sessionId", ""))
        return True
