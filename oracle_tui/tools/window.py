"""The command that belongs to no feature, since the window serves them all."""

from oracle_tui.tools.declare import Context, command


@command("oracle-tui", "Open the companion window beside pi, or focus it")
async def open_window(context: Context, text: str) -> None:
    await context.show_window(None, None)
