"""`/oracle-tui`, which no feature switch turns off."""

from oracle_tui.tools.declare import Context, command


@command("oracle-tui", "Open the companion window beside pi, or focus it")
async def open_window(context: Context, text: str) -> None:
    await context.show_window(None, None)
