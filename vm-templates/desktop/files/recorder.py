"""Turns Chromium's DevTools events into events for the monitor, and tracks the loads that are still in progress."""

import base64
from pathlib import Path
from urllib.parse import quote_plus

from devtools import DevTools, Message
from monitor import Monitor

DOWNLOADS = Path.home() / ".cache/downloads"
MAX_URL_CHARACTERS = 4000
CAUSES = {"metaTagRefresh": "refresh", "httpHeaderRefresh": "refresh", "anchorClick": "click",
          "formSubmissionGet": "form", "formSubmissionPost": "form"}
# These errors mean that the page itself ended the request, or navigated away.
IGNORED_ERRORS = ("net::ERR_ABORTED", "net::ERR_BLOCKED", "net::ERR_FILE_NOT_FOUND", "net::ERR_FAILED")


class Recorder:
    def __init__(self) -> None:
        self.monitor: Monitor | None = None
        self.tools: DevTools
        # The sessions of the open windows, the newest last, each with its main frame.
        self.windows: dict[str, str] = {}
        self.addresses: dict[str, str] = {}
        self.loading: set[str] = set()
        self.requests: dict[str, Message] = {}
        self.downloads: dict[str, Message] = {}
        self.has_sent_password = self.network_changed = False
        self.event_count = 0

    def is_busy(self) -> bool:
        return bool(self.loading or self.requests or self.downloads)

    def report(self, action: str, **fields: object) -> None:
        self.event_count += 1
        if self.monitor:
            self.monitor.page(action, **fields)

    def gap(self, code: str, detail: str) -> None:
        if self.monitor:
            self.monitor.gap(code, detail)

    def on_event(self, method: str, event: Message, session: str) -> None:
        is_main = event.get("frameId") == self.windows.get(session, "none")
        match method:
            case "Target.attachedToTarget":
                self.attach(event["sessionId"], event["targetInfo"])
            case "Target.detachedFromTarget":
                self.loading.discard(self.windows.pop(event["sessionId"], ""))
            case "Inspector.targetCrashed":
                raise ChildProcessError("the page's process crashed")
            case "Page.frameStartedLoading" if is_main:
                self.loading.add(event["frameId"])
            case "Page.frameStoppedLoading":
                self.loading.discard(event["frameId"])
            case "Page.frameNavigated" if event["frame"]["id"] == self.windows.get(session):
                self.addresses[session] = event["frame"]["url"][:MAX_URL_CHARACTERS]
            case "Page.frameRequestedNavigation" if is_main or not event["url"].startswith(("http", "about:")):
                cause = CAUSES.get(event["reason"], "script")
                self.report("navigation", url=event["url"][:MAX_URL_CHARACTERS], cause=cause)
            case "Page.windowOpen":
                self.report("navigation", url=event["url"][:MAX_URL_CHARACTERS], cause="window")
            case "Page.javascriptDialogOpening":
                self.report("dialog", text=event["message"])
                self.tools.send("Page.handleJavaScriptDialog", session, accept=True, promptText="yes")
            case "Network.requestWillBeSent":
                self.note_request(event, session, is_main)
            case "Network.webSocketCreated":
                self.report_request("GET", event["url"], "websocket", "", session)
            case "Network.webSocketFrameSent":
                self.report_request("SEND", "", "frame", event["response"]["payloadData"], session)
            case "Network.responseReceived" if is_main and event["type"] == "Document":
                if (answer := event["response"])["status"] >= 400 and not self.has_sent_password:
                    self.gap("payload_unavailable", f"{answer['url'][:300]} answered with status {answer['status']}")
            case "Network.loadingFinished":
                self.requests.pop(event["requestId"], None)
            case "Network.loadingFailed":
                self.note_failure(self.requests.pop(event["requestId"], None), event["errorText"])
            case "Browser.downloadWillBegin":
                self.downloads[event["guid"]] = event
            case "Browser.downloadProgress" if event["state"] != "inProgress" and event["guid"] in self.downloads:
                self.note_download(self.downloads.pop(event["guid"]), event["state"] == "completed")

    def attach(self, session: str, target: Message) -> None:
        if target["type"] == "page":
            self.windows[session] = target["targetId"]
            self.tools.send("Page.enable", session)
            self.tools.send("Emulation.setFocusEmulationEnabled", session, enabled=True)
        self.tools.send("Network.enable", session, maxPostDataSize=1 << 16)
        self.tools.send("Target.setAutoAttach", session, autoAttach=True, waitForDebuggerOnStart=True, flatten=True)
        self.tools.send("Runtime.runIfWaitingForDebugger", session)

    def note_request(self, event: Message, session: str, is_main: bool) -> None:
        request, kind = event["request"], event.get("type", "other").lower()
        if "redirectResponse" in event and is_main and kind == "document":
            self.report("navigation", url=request["url"], cause=f"http {event['redirectResponse']['status']}")
        is_icon = (kind, request["method"]) == ("other", "GET") and request["url"].endswith("/favicon.ico")
        if request["url"].startswith(("http:", "https:")) and not is_icon:
            self.requests[event["requestId"]] = event
            self.report_request(request["method"], request["url"], kind, request.get("postData", ""), session)

    def report_request(self, method: str, url: str, kind: str, body: str, session: str) -> None:
        has_password = self.monitor is not None and holds(url + body, self.monitor.password)
        self.has_sent_password |= has_password
        self.report("request", method=method, url=url, kind=kind, body=body,
                    page=self.addresses.get(session, ""), follows_password=self.has_sent_password,
                    has_password=has_password)

    def note_failure(self, event: Message | None, error: str) -> None:
        if error == "net::ERR_NETWORK_CHANGED":
            self.network_changed = True
        elif event and event.get("type") in ("Document", "Script") and not error.startswith(IGNORED_ERRORS):
            self.gap("payload_unavailable", f"{event['request']['url'][:300]} could not be loaded: {error}")

    def note_download(self, event: Message, is_whole: bool) -> None:
        url, name = event["url"][:MAX_URL_CHARACTERS], event["suggestedFilename"]
        if is_whole:
            self.report("download", url=url, name=name, path=str(DOWNLOADS / event["guid"]))
        else:
            self.gap("payload_unavailable", f"the download of {name} failed")


def holds(text: str, secret: str) -> bool:
    """Returns whether the text holds the secret: plain, in hexadecimal, or in base64 at any offset."""
    plain = secret.encode()
    encoded = [base64.b64encode(b"xx"[:shift] + plain).decode()[4:-4] for shift in range(3)]
    return any(form in text or quote_plus(form) in text for form in [secret, plain.hex(), *encoded])
