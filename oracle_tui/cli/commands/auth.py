"""Sign in to ChatGPT or Grok: from a local browser (the default), a cookie file or a window."""

import asyncio
from argparse import ArgumentParser, Namespace
from pathlib import Path

from oracle_tui.cli.demo import demo_cookies, is_demo
from oracle_tui.cli.output import show, tell
from oracle_tui.config_files import load_config
from oracle_tui.errors import OracleError
from oracle_tui.jobs.client import WorkerClient
from oracle_tui.jobs.signing_in import (
    import_cookie_file,
    import_sign_in,
    login_instruction,
    terms_notice,
)
from oracle_tui.providers.catalog import PROVIDERS, SITES, site_id
from oracle_tui.providers.contract import Account


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("provider", metavar="PROVIDER", nargs="?", help=" or ".join(SITES))
    way = parser.add_mutually_exclusive_group().add_argument
    way("--login", action="store_true", help="sign in through a window of our own (recommended)")
    way("--logout", action="store_true", help="forget the sign-in")
    way("--cookies-file", metavar="FILE", type=Path, help="cookies.txt, or cookies as JSON")
    way("--browser", metavar="NAME", help="import from this browser, such as chrome or firefox")
    parser.add_argument(
        "--profile", metavar="NAME", help="import from this profile: a name or a path"
    )


def run(args: Namespace) -> int:
    if args.profile and (args.login or args.logout or args.cookies_file):
        raise OracleError("usage", "--profile goes with an import from a browser.", "Leave it out.")
    default = load_config().defaults.provider
    provider = site_id(args.provider or (default if default in SITES else next(iter(SITES))))
    name, account = PROVIDERS[provider].name, asyncio.run(_sign_in_or_out(args, provider))
    text = f"Signed in to {name} as {account.name}." if account else f"Signed out of {name}."
    show(args, {"provider": provider, "signedIn": bool(account), "account": account}, text)
    return 0


async def _sign_in_or_out(args: Namespace, provider: str) -> Account | None:
    if args.logout:
        await WorkerClient().logout(provider)
        return None
    if not is_demo() and (notice := terms_notice(provider)):
        tell(f"{notice}\n")
    if args.cookies_file:
        return await import_cookie_file(provider, args.cookies_file)
    if is_demo() and not (args.browser or args.profile):
        return await WorkerClient().sign_in(provider, demo_cookies(provider))
    if args.login or (load_config().browser.attach and not (args.browser or args.profile)):
        tell(login_instruction())
        return await WorkerClient().login(provider)
    return await import_sign_in(provider, args.browser, args.profile)
