"""Daemons with a token and TLS, and the certificates for them."""

import ssl

from wire import DaemonTest, Peer

TOKEN = "correct horse battery staple"
WITH_TOKEN = ("--token-file", "token")
WITH_TLS = ("--tls-cert", "server.pem", "--tls-key", "server.key")


class AccessTest(DaemonTest):
    def setUp(self):
        super().setUp()
        self.write("token", TOKEN + "\n")

    def make_certificate(self, name="server", hosts="DNS:localhost,IP:127.0.0.1", signer=None):
        key = ("-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes")
        files = ("-keyout", f"{name}.key", "-out", f"{name}.pem")
        subject = ("-subj", f"/CN={name}", "-addext", f"subjectAltName={hosts}")
        signing = ("-CA", f"{signer}.pem", "-CAkey", f"{signer}.key") if signer else ()
        self.finish(self.spawn("openssl", "req", "-x509", *key, *files, *subject, *signing))

    def start_logging_daemon(self, *flags, **options):
        """Starts a daemon that logs to the file "log"."""
        with open(self.folder / "log", "w") as log:
            self.daemon = self.start_daemon(*flags, stderr=log, **options)

    def log(self):
        return (self.folder / "log").read_text("utf-8")

    def connect_from(self, host):
        peer = Peer(self.address, source=(host, 0))
        self.addCleanup(peer.socket.close)
        return peer

    def client_context(self):
        context = ssl.create_default_context(cafile=self.folder / "server.pem")
        context.options &= ~ssl.OP_IGNORE_UNEXPECTED_EOF
        return context

    def secure(self, peer, maximum_version=ssl.TLSVersion.MAXIMUM_SUPPORTED):
        context = self.client_context()
        context.maximum_version = maximum_version
        peer.socket = context.wrap_socket(peer.socket, server_hostname="localhost")
        self.addCleanup(peer.socket.close)
        return peer
