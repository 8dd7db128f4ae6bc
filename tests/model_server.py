"""A scripted model on loopback that speaks OpenAI Chat, OpenAI Responses and Anthropic Messages.

with ModelServer() as server:
    model = server.add(Script(Reply("Busy.", status=429), "Hello."))
    OpenAI(base_url=server.openai_url, api_key="none").chat.completions.create(model=model, messages=[...])
"""

import contextlib
import itertools
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from groundwire.testing import Reply, Script
from tests.model_protocols import PROTOCOLS


class Responder(Script):
    """A script that computes each reply, a `Reply` or its text, from the request's JSON body."""

    def __init__(self, respond):
        super().__init__()
        self.respond = respond

    def reply_to(self, request):
        self.requests.append(request)
        reply = self.respond(request)
        return Reply(reply) if isinstance(reply, str) else reply


class ModelServer(ThreadingHTTPServer):
    """Each script is a model of its own, so that conversations can share one server."""

    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.openai_url = f"{self.url}/v1"
        self.scripts = {}
        self.numbers = itertools.count(1)

    def add(self, script, model=None):
        """Serve a script, and return the model name that reaches it."""
        model = model or f"scripted-{next(self.numbers)}"
        self.scripts[model] = script
        return model

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *error):
        for script in self.scripts.values():
            script.resume()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    disable_nagle_algorithm = True

    def do_POST(self):
        with contextlib.suppress(ConnectionError):  # a guard hangs up on a draft that has failed
            self._answer(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))

    def _answer(self, request):
        protocol = PROTOCOLS.get(self.path.partition("?")[0].rpartition("/")[2])
        script = self.server.scripts.get(request.get("model"))
        if protocol is None or script is None:
            self._fail(Reply(f"no model {request.get('model')!r} at {self.path}", status=404))
        elif (reply := script.reply_to(request)).status != 200:
            self._fail(reply)
        elif request.get("stream"):
            self._stream(protocol(request, script, reply, next(self.server.numbers)))
        else:
            "".join(script.chunks(reply))  # for its pause
            self._send(200, protocol(request, script, reply, next(self.server.numbers)).whole())

    def _stream(self, response):
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in response.events():
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())
        self.wfile.write(response.ending)

    def _fail(self, reply):
        kind = "rate_limit_error" if reply.status == 429 else "api_error"
        self._send(reply.status, {"type": "error", "error": {"type": kind, "message": reply.text}})

    def _send(self, status, body):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        if status != 200:
            self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass
