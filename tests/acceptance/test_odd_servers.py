"""Servers and lines that browsers and download tools cope with."""

import ctypes
import ctypes.util
import io
import ssl
import subprocess

import pytest

from lab.site import Response, page
from lab.tls import Authority, Identity


def test_a_server_that_omits_its_intermediate_certificate_is_verified_by_fetching_it(hallpass, serve, tmp_path):
    def issue(name, signer, *extensions):
        made = Identity(tmp_path / f"{name}.crt", tmp_path / f"{name}.key")
        subprocess.run([
            "openssl", "req", "-x509", "-config", "/dev/null", "-subj", f"/CN={name}", "-days", "2", "-noenc",
            "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-out", made.cert, "-keyout", made.key,
            *(["-CA", signer.cert, "-CAkey", signer.key] if signer else []),
            *(word for extension in extensions for word in ("-addext", extension)),
        ], check=True, capture_output=True)
        return made

    signs = "basicConstraints=critical,CA:TRUE", "keyUsage=keyCertSign"
    root = issue("root", None, *signs)
    issuer = issue("issuer", root, *signs)
    repository = serve({"/issuer.cer": Response(issuer.der(), content_type="application/pkix-cert")}, host="127.0.0.2")
    where = f"authorityInfoAccess=caIssuers;URI:{repository.url('/issuer.cer')}"
    leaf = issue("leaf", issuer, "subjectAltName=IP:127.0.0.1", "extendedKeyUsage=serverAuth", where)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(leaf.cert, leaf.key)
    site = serve({"/": page("frontpage")}, tls=context)
    result = hallpass.crawl(site.url(), "--cacert", root.cert)
    assert result.holds("frontpage"), result.stderr


@pytest.mark.skipif(not ctypes.util.find_library("gnutls"), reason="needs GnuTLS")
def test_a_server_without_secure_renegotiation_takes_the_option_that_its_error_names(hallpass, serve, tmp_path):
    gnutls, authority = ctypes.CDLL(ctypes.util.find_library("gnutls")), Authority(tmp_path)
    identity, credentials = authority.server(), ctypes.c_void_p()
    gnutls.gnutls_certificate_allocate_credentials(ctypes.byref(credentials))
    gnutls.gnutls_certificate_set_x509_key_file(credentials, bytes(identity.cert), bytes(identity.key), 1)

    class OldAppliance(io.RawIOBase):
        """OpenSSL always sends the extension, so this end is GnuTLS."""

        @classmethod
        def wrap_socket(cls, connection, server_side):
            self, priorities = cls(), b"NORMAL:-VERS-ALL:+VERS-TLS1.2:%DISABLE_SAFE_RENEGOTIATION"
            self.session = ctypes.c_void_p()
            gnutls.gnutls_init(ctypes.byref(self.session), 1)
            gnutls.gnutls_priority_set_direct(self.session, priorities, None)
            gnutls.gnutls_credentials_set(self.session, 1, credentials)
            gnutls.gnutls_transport_set_int2(self.session, connection.fileno(), connection.fileno())
            if gnutls.gnutls_handshake(self.session) < 0:
                raise OSError("no handshake")
            return self

        def makefile(self, mode, size):
            return self

        def readinto(self, room):
            buffer = (ctypes.c_char * len(room)).from_buffer(room)
            return max(0, gnutls.gnutls_record_recv(self.session, buffer, ctypes.c_size_t(len(room))))

        def write(self, data):
            return gnutls.gnutls_record_send(self.session, bytes(data), ctypes.c_size_t(len(data)))

    site = serve({"/": page("frontpage")}, tls=OldAppliance)
    assert "--legacy-tls" in hallpass.crawl(site.url(), "--cacert", authority.cert).stderr
    result = hallpass.crawl(site.url(), "--cacert", authority.cert, "--legacy-tls")
    assert result.holds("frontpage"), result.stderr


def test_a_server_that_prefers_a_weak_key_exchange_is_reached_by_its_strong_one(hallpass, serve, tmp_path):
    cert, key, group = tmp_path / "site.crt", tmp_path / "site.key", tmp_path / "group.pem"
    subprocess.run(["openssl", "dhparam", "-dsaparam", "-out", group, "1024"], check=True, capture_output=True)
    subprocess.run([
        "openssl", "req", "-x509", "-config", "/dev/null", "-subj", "/CN=site", "-days", "2", "-noenc",
        "-newkey", "rsa:2048", "-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key,
    ], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.maximum_version = ssl.TLSVersion.TLSv1_2
    context.set_ciphers("DHE-RSA-AES128-GCM-SHA256:ECDHE-RSA-AES128-GCM-SHA256:@SECLEVEL=0")
    context.load_cert_chain(cert, key)
    context.load_dh_params(group)
    used = []
    site = serve({"/": page("frontpage")}, lambda r: used.append(r.connection["socket"].cipher()[0]), tls=context)
    result = hallpass.crawl(site.url(), "--cacert", cert)
    assert result.holds("frontpage"), result.stderr
    assert set(used) == {"ECDHE-RSA-AES128-GCM-SHA256"}
