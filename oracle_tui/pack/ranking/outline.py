"""What a file defines and imports, read from the shapes that most languages share."""

import re
from string import ascii_letters, digits

_WORD_BYTES = f"{ascii_letters}{digits}_".encode()
_OTHERS_TO_SPACE = bytes(byte if byte in _WORD_BYTES else ord(" ") for byte in range(256))

_DEFINITION = re.compile(
    rb"""\n[ \t]*+(?:
      (?:[a-z()]++[ ]){0,4}?                                # `pub(crate) async`
        (?:def|defp|defn|defmodule|class|struct|enum|union|interface|trait|type|module|object
          |record|protocol|fn|fun|func|function\*?|sub|proc|macro_rules!|\#define)
        [ ]+(?:\([^)\n]*\)[ ])?(?:\w++[.:])?(\w++)(?![ *]+\w+\()  # with Go's receiver, or `self.`
    | (?:\w++[. ]){0,3}(\w++)[ ]?[=:][ ]?(?:async[ ])?(?:function\b|\([^)\n]*\)[ ]?=>)
    | (?!return|else|new|await|throw|yield|raise|assert|if|for|while|with|switch|elif|catch|case)
      (?:[\w<>\[\],*&:]++[ ]){0,5}[*&]?(?:\w++::)*(\w++)    # a signature in C's family
        \([^;\n]*+(?:(?<=\{)|(?=\n[ \t]*\{))
    | (?:public|protected|private)[ ][^(=\n]*[ ](\w++)\(
    )""",
    re.VERBOSE,
)
_IMPORT = re.compile(
    rb"""(?m)^[ \t]*(?:import|from|use|using|mod|alias|\#[ ]*include|require\w*|load|source)\b(.*)
    |(?:\brequire\(|\bfrom[ ])(["'][^"'\n]+)""",
    re.VERBOSE,
)


def words_in(text: bytes) -> list[bytes]:
    return text.translate(_OTHERS_TO_SPACE).split()


def phrases_in(text: bytes) -> set[tuple[bytes, bytes, bytes]]:
    """Every three words in a row."""
    words = words_in(text)
    return set(zip(words, words[1:], words[2:], strict=False))


def definitions(text: bytes) -> set[bytes]:
    """The names of its functions, methods and types."""
    return {b"".join(groups) for groups in _DEFINITION.findall(b"\n" + text.replace(b"\r", b""))}


def imports(text: bytes) -> set[str]:
    """Every word of its import statements, since any of them may be a file's name."""
    statements = b" ".join(b"".join(groups) for groups in _IMPORT.findall(text))
    return set(re.findall(r"[\w-]+", statements.decode(errors="replace")))
