"""A timestamp authority on a local port, run by `openssl ts`."""

import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.support.requirements import lacking

_CONFIGURATION = """
[tsa]
default_tsa = t
[t]
serial = serial
signer_cert = tsa.pem
signer_key = tsa.key
certs = chain.pem
signer_digest = sha256
default_policy = 1.2.3.4.1
digests = sha256
ess_cert_id_alg = sha256
"""
_NEW_CERTIFICATE = "req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"


class Authority:
    """Set `answer` to a function from a request to (status, body, *headers) to change it."""

    def __init__(self, folder):
        if not shutil.which("openssl"):
            lacking("openssl is not installed.")
        self.folder, self.root, self._turn = folder, folder / "root.pem", threading.Lock()
        (folder / "serial").write_text("01\n")
        self.openssl(f"{_NEW_CERTIFICATE} -subj /CN=root -keyout root.key -out root.pem")
        self.openssl(
            f"{_NEW_CERTIFICATE} -subj /CN=middle -keyout middle.key -out middle.pem -CA root.pem "
            "-CAkey root.key"
        )
        self.openssl(
            f"{_NEW_CERTIFICATE} -subj /CN=tsa -keyout tsa.key -out tsa.pem -CA middle.pem "
            "-CAkey middle.key -addext extendedKeyUsage=critical,timeStamping "
            "-addext basicConstraints=CA:false"
        )
        self.answer = self.honest
        authority = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                query = self.rfile.read(int(self.headers["Content-Length"]))
                status, body, *headers = authority.answer(query)
                if status:
                    self.send_response(status)
                    self.send_header("Content-Length", str(len(body)))
                    for header in headers:
                        self.send_header(*header)
                    self.end_headers()
                    self.wfile.write(body)

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()
        self.settings = {
            "LEDGER_TIMESTAMP_URL": f"http://127.0.0.1:{self._server.server_port}/",
            "LEDGER_TIMESTAMP_ROOTS": str(self.root),
        }

    def openssl(self, arguments):
        command = ["openssl", *arguments.split()]
        subprocess.run(command, cwd=self.folder, check=True, capture_output=True)

    def honest(self, query, accuracy=1, chain=("middle",)):
        with self._turn:
            pems = [(self.folder / f"{name}.pem").read_text() for name in chain]
            (self.folder / "chain.pem").write_text("".join(pems))
            (self.folder / "tsa.cnf").write_text(f"{_CONFIGURATION}accuracy = secs:{accuracy}\n")
            (self.folder / "query").write_bytes(query)
            self.openssl("ts -reply -config tsa.cnf -queryfile query -out reply")
            return 200, (self.folder / "reply").read_bytes()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
