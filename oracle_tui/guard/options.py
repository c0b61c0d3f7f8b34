"""Sorts a program's arguments into options and operands, as getopt does."""


class Options:
    """`valued` names the options that take a value, as in "-u --user".

    With `in_order`, the first operand ends the options, as it does for a program that runs another.
    """

    def __init__(self, arguments: list[str], valued: str = "", *, in_order: bool = False) -> None:
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes_value = valued.split()
        rest = iter(arguments)
        for argument in rest:
            if argument == "--":
                break
            if argument.startswith("--"):
                name, equals, value = argument.partition("=")
                is_next = name in takes_value and not equals
                self.given.append((name, next(rest, "") if is_next else value))
            elif argument.startswith("-") and argument != "-":
                for end, letter in enumerate(argument[1:], start=2):
                    if f"-{letter}" in takes_value:
                        self.given.append((f"-{letter}", argument[end:] or next(rest, "")))
                        break
                    self.given.append((f"-{letter}", ""))
            else:
                self.operands.append(argument)
                if in_order:
                    break
        self.operands += rest

    def values(self, names: str) -> list[str]:
        """The values given to any of `names`. A long option may be cut short, as in `--recur`."""
        wanted = names.split()
        return [
            value
            for given, value in self.given
            if given in wanted
            or (len(given) > len("--") and any(name.startswith(given) for name in wanted))
        ]

    def value(self, names: str) -> str | None:
        return next(reversed(self.values(names)), None)

    def has(self, names: str) -> bool:
        return bool(self.values(names))
