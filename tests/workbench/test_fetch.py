import gzip
import socket
import ssl
import subprocess
import sys
import threading

import httpx
import pytest

from oracle_tui.config import Web
from oracle_tui.errors import OracleError
from oracle_tui.workbench.web import client, download
from oracle_tui.workbench.web.addresses import is_allowed, is_public
from oracle_tui.workbench.web.fetch import CUT_NOTICE, fetch
from oracle_tui.workbench.web.page import LARGEST_PAGE
from tests.support.web_server import web_server


async def read(site, url, offset=0):
    return await fetch(url, offset, Web(allow_hosts=[site.host]))


async def refusal(call):
    with pytest.raises(OracleError) as caught:
        await call
    return caught.value


async def test_gives_a_page_as_markdown_that_is_safe_to_print(site):
    page = '<title>Pools &amp; more</title><h1>Pools</h1>See <a href="../limits">this</a>\x1b[2J.'
    part = await read(site, site.serve("/docs/a/pools", page))
    assert part.page.title == "Pools & more"
    assert part.page.content == f"# Pools\n\nSee [this]({site.url}/docs/limits)."


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        ("text/html", "<meta charset=windows-1252><p>Café €5".encode("cp1252")),
        ("text/plain; charset=iso-8859-1", "Café €5".encode("cp1252")),
        ("text/plain; charset=iso-8859-1", "Café €5".encode("utf-8-sig")),
        ("text/plain; charset=hex", "Café €5".encode()),
        ("text/plain", "Café €5".encode("utf-16")),
        ("application/json", "Café €5".encode()),
    ],
)
async def test_decodes_text_as_a_browser_does(site, content_type, body):
    part = await read(site, site.serve("/", body, Content_Type=content_type))
    assert part.page.content == "Café €5"


async def test_parts_join_up_to_the_whole_from_one_download(site):
    text = "".join(f"第{n}行 {'字' * 40}\n" for n in range(2000))
    url = site.serve(
        "/long", gzip.compress(text.encode()), Content_Type="text/plain", Content_Encoding="gzip"
    )
    joined, offset = "", 0
    while offset is not None:
        part = await read(site, url, offset)
        assert len(part.text.encode()) < 50_000
        joined += part.page.content[part.offset : part.end]
        offset = part.next_offset
    assert (joined, len(site.requests)) == (text, 1)
    assert "only" in (await refusal(read(site, url, len(text)))).message


async def test_a_private_address_is_not_contacted_by_number_name_or_redirect(site):
    site.serve("/", "private")
    for host in ("127.0.0.1", "localhost", "2130706433", "127.1", "[::ffff:127.0.0.1]"):
        error = await refusal(fetch(f"http://{host}:{site.server_port}/", 0, Web()))
        assert (error.code, "allowHosts" in error.next_step) == ("url_refused", True)
    with web_server() as allowed:
        moved = allowed.serve("/", status=302, Location=site.url)
        assert (await refusal(read(allowed, moved))).code == "url_refused"
    assert site.requests == []


async def test_connects_to_the_address_that_was_checked_and_verifies_the_name(
    tmp_path, monkeypatch
):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=docs.test"
    options = ["-addext", "subjectAltName=DNS:docs.test", "-keyout", key, "-out", certificate]
    subprocess.run([*request.split(), *options], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setattr(
        client, "_certificates", lambda: ssl.create_default_context(cafile=certificate)
    )
    asked, look_up = [], socket.getaddrinfo

    def to_loopback(host, *rest, **options):
        asked.append(host)
        return look_up("127.0.0.1", *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", to_loopback)
    with web_server(tls) as site:
        site.serve("/", "<main>Secure</main>")
        web = Web(allow_hosts=["docs.test", "other.test"])
        assert "Secure" in (await fetch(f"https://docs.test:{site.server_port}/", 0, web)).text
        assert asked == [b"docs.test"]
        assert site.requests[0].headers["Host"] == f"docs.test:{site.server_port}"
        error = await refusal(fetch(f"https://other.test:{site.server_port}/", 0, web))
        assert "CERTIFICATE_VERIFY_FAILED" in error.message


async def test_other_schemes_are_refused_also_after_a_redirect(site, tmp_path):
    page = tmp_path / "page.txt"
    page.write_text("local")
    moved = site.serve("/", status=301, Location=page.as_uri())
    for url in (page.as_uri(), f"ftp://{site.host}/", "data:text/plain,hi", "", "http://", moved):
        assert (await refusal(read(site, url))).code == "url_refused"


@pytest.mark.parametrize(
    "address",
    [
        "0.0.0.0",
        "10.1.2.3",
        "100.64.0.1",
        "127.0.0.1",
        "168.63.129.16",
        "169.254.169.254",
        "172.31.0.1",
        "192.0.0.192",
        "192.168.1.1",
        "198.18.0.1",
        "224.0.0.1",
        "255.255.255.255",
        "::",
        "::1",
        "::10.0.0.1",
        "::ffff:10.0.0.1",
        "64:ff9b::a00:1",
        "2002:a00:1::",
        "2001::1",
        "fd00:ec2::254",
        "fe80::1%eth0",
        "fec0::1",
        "ff0e::1",
    ],
)
def test_classifies_non_public_addresses(address):
    assert not is_public(address)


def test_classifies_public_addresses():
    assert all(map(is_public, ["1.1.1.1", "172.32.0.1", "2606:4700::1", "64:ff9b::101:101"]))


def test_an_allowed_host_matches_exactly():
    def allowed(url):
        return is_allowed(httpx.URL(url), ["Wiki.Corp", "dev.test:8080"])

    assert allowed("https://wiki.corp:8443/") and allowed("http://dev.test:8080/")
    assert not any(
        map(allowed, ["http://dev.test/", "http://wiki.corp.test/", "http://wiki.corp@x/"])
    )


async def test_size_is_capped_for_endless_and_zipped_bodies(site):
    endless = site.serve(
        "/endless", lambda: iter(lambda: "line\n" * 20_000, None), Content_Type="text/plain"
    )
    zipped = gzip.compress(b"a" * 10 * LARGEST_PAGE, 1)
    bomb = site.serve("/zip", zipped, Content_Type="text/plain", Content_Encoding="gzip")
    for url in (endless, bomb):
        last = await read(site, url, LARGEST_PAGE - 10)
        assert len(last.page.content) == LARGEST_PAGE
        assert CUT_NOTICE in last.text


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux limits a process's memory.")
async def test_a_page_that_takes_gigabytes_to_convert_fails_alone(site):
    url = site.serve("/", "<blockquote>" * 240 + "<p>x</p>" * 40_000)
    assert "too much time or memory" in (await refusal(read(site, url))).message


async def test_a_stalled_page_runs_out_of_time(site, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(download, "TIME_LIMIT", 0.2)
    url = site.serve("/", lambda: ("late" for _ in [0] if released.wait(60)))
    assert "took over" in (await refusal(read(site, url))).message
    released.set()


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": 404}, "HTTP 404"),
        ({"status": 302, "Location": "/"}, "redirected more than 5"),
        ({"body": "%PDF", "Content_Type": "application/pdf"}, "application/pdf"),
        ({"body": "<html><body><script>app()</script></body></html>"}, "JavaScript"),
        ({"body": b"PK\3\4\0\0"}, "no readable text"),
        ({"body": "junk", "Content_Encoding": "gzip"}, "failed"),
    ],
)
async def test_failures_name_their_cause(site, reply, cause):
    assert cause in (await refusal(read(site, site.serve("/", **reply)))).message
