"""Serve one stand-in site until interrupted, for trying a driver by hand."""

import argparse
import json
import ssl
from contextlib import suppress
from pathlib import Path
from socket import create_server
from tempfile import TemporaryDirectory
from threading import Event

from oracle_tui.standin.account import StandInAccount
from oracle_tui.standin.chatgpt.site import ChatGptStandIn
from oracle_tui.standin.control import allow_remote_control
from oracle_tui.standin.grok.site import GrokStandIn
from oracle_tui.standin.site import StandIn
from oracle_tui.standin.switches import Switches

SITES: dict[str, type[StandIn]] = {"chatgpt": ChatGptStandIn, "grok": GrokStandIn}


def switches(text: str) -> Switches:
    return Switches().changed(json.loads(text))


def certificate(path: str) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    try:
        context.load_cert_chain(path)
    except OSError as error:
        raise argparse.ArgumentTypeError(f"{path}: {error.strerror}") from error
    return context


def main() -> None:
    parser = argparse.ArgumentParser("python -m oracle_tui.standin", description=__doc__)
    parser.add_argument("site", choices=SITES)
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--host", default="", help="the name to answer to, always on loopback")
    parser.add_argument("--pem", type=certificate, help="a key and certificate, for HTTPS")
    parser.add_argument("--switches", type=switches, default=Switches(), metavar="JSON")
    args = parser.parse_args()
    account = StandInAccount(args.site, host=args.host)
    listener = create_server(("127.0.0.1", args.port))
    with TemporaryDirectory(prefix="standin-") as folder, suppress(KeyboardInterrupt):
        site = SITES[args.site](Path(folder), account=account, listener=listener, tls=args.pem)
        site.switches = args.switches
        allow_remote_control(site)
        cookies = Path(folder, "cookies.json")
        cookies.write_text(json.dumps(site.cookies()))
        with site:
            print(json.dumps({"url": site.url, "cookiesFile": str(cookies)}), flush=True)
            Event().wait()


main()
