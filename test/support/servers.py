"""A network camera and a download, served on this host."""

import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy as np


@contextmanager
def serving(*answers):
    """Give each connection the next answer, and refuse any further."""
    waiting = list(answers)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            with suppress(OSError):
                waiting.pop(0)(self) if waiting else self.send_error(503)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"http://user:secret@127.0.0.1:{server.server_port}/video"
        finally:
            server.shutdown()


def camera(numbers, sent=None, then=lambda: None):
    """Send JPEGs at 30 Hz, each as bright as its number."""

    def answer(request):
        request.send_response(200)
        request.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        request.end_headers()
        for number in numbers:
            jpeg = cv2.imencode(".jpg", np.full((48, 64, 3), number, np.uint8))[1].tobytes()
            head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
            if sent is not None:
                sent[number] = time.monotonic()
            request.wfile.write(head.encode() + jpeg + b"\r\n")
            time.sleep(1 / 30)
        then()

    return answer


def download(data, share=1):
    def answer(request):
        request.send_response(200)
        request.send_header("Content-Length", len(data))
        request.end_headers()
        request.wfile.write(data[: int(share * len(data))])

    return answer
