"""Telling a secret value from the labels, templates and names that stand in the same places.

The less a place says about its value, the stricter the check that its rule uses.
"""

import re
from itertools import pairwise
from string import ascii_lowercase, ascii_uppercase
from urllib.parse import unquote

_PLACEHOLDER = re.compile(
    r"""REDACTED
    | \$\{\w | \{\{ | \$\(\w+[ )] | %\(\w+\)s | \#\{\w | \{\w*\} | ^[\w/:-]*%[sdr]\b  # templates
    | ^\w+\([A-Z_]+\)$ | \#[a-z_]+\# | ^\^[A-Z]+\^$
    | \\(?:033|x1b)\[                                         # a terminal's colours
    | ^'?[$%@]\w+[%']?$ | ^:[\w:]+$ | ^\?[A-Za-z]+$           # variables, `A::b`, `${A:?error}`
    | :// | ^arn:                                             # addresses
    | ^[~.]{0,2}/[\w.-]+/[a-z./_-]*$ | ^/[a-z]{3,}/           # paths
    | \\[dswx] | \(\?[:=!i] | ^[a-z]{3,}\|[a-z]{3}            # patterns and validation rules
    | (?:^|@) [~^<>=v]*\d+\.\d+\.[\dx*]+ (?:[-+ :].*)?$       # versions
    | ^<.*>$ | ^&lt; | ^[(\[].*[)\]]$ | \.\.\. | \*\*\*       # blanks to fill in
    | (?i: xxxx | your[_-] | (change|replace)[_-]?(me|this|it) | placeholder
        | ^(example|dummy|fake)[\W_] )
    """,
    re.VERBOSE,
)
_LABEL_WORD = re.compile(
    r"(?i)pass|pwd|token|key|auth|user|login|test|example|string|required|optional|hidden|wrong"
    r"|default|invalid|missing|unknown|undefined|value|field|input|text|name|crypt|disabled"
)
_NAME_OR_CAPTION = re.compile(r"[_.:/]|^#|^[A-Z][a-z]+-[a-z]+$")
_SENTENCE_WORD = re.compile(r"\b(?:the|a|an|is|to|of|for|not|be|de|la|le|el)\b")
_ALGORITHM = re.compile(r"(?i)base64|sha-?\d+|aes-?\d{3}|md5|utf8|kdf2|argon2|auth2")
_WORD = re.compile(r"(?<![^\W_])(?:[A-Z]?[a-z]{3,}|[A-Z]{3,})(?![^\W_])|[A-Z][a-z]{4,}")
_UNPRONOUNCEABLE = re.compile(r"(?i)[^aeiouy]{4}|q[^u]")
_REFERENCE = re.compile(
    r"[$!*|](?:\w*|(?:[A-Z_]{3}|[a-z_]{3}|\W).*)"  # a shell variable, or a YAML tag or alias
    r"|[A-Za-z_]\w*(?:\.\w+)+|[A-Z0-9]+(?:_[A-Z0-9]+)+"  # an attribute or a constant
)
_CHECKSUM_OR_DOTTED_NAME = re.compile(
    r"^sha\d+[-=]|\.(?:com|io|net|org)/|\.[A-Z]?[a-z]+(?:[A-Z][a-z]+)*[A-Z]?$"
)
_WORDS_AND_NUMBER = re.compile(
    r"""(?: [A-Z]?[a-z]{3,}(?:[A-Z][a-z]+){,2} \d{2,6}      # `bluefalcon77`
          | [A-Z][a-z]{3,} [_-] \d{3,6}
          | [a-z]{9,} \d | (?:[a-z]{4,}+ \d{1,4}+){2,}
          | [A-Z][a-z]*\d[a-z]+(?:\d[a-z]*)*(?:[A-Z][a-z]+)?  # `Wint3rCold`
        )[!@#$%^&*?.]{,3}""",
    re.VERBOSE,
)
_TECHNICAL = re.compile(
    r"""(?ix) (?<![0-9])(?:16|32|64|128|192|224|256|384|512)$ (?<![a-z]{9}\d\d)  # `float32`
    | ^(?:rfc|iso|cve|pkcs|issue|python|ecma|fips|curve|poly|chacha|windows|ubuntu)[_-]?\d+$
    | ^(?:password|address|argument)\d$ | @[\w-]+\.\w
    | @v?\d+(?:\.|$)(?<!\d{3}) | ^[\#@] | ^0x | (?-i:^[a-z-]+(?:\#|@[a-z]{4,})\d+$)
    | (?-i:^(?=.*[.-])[a-z0-9.-]+[\#@][a-z0-9.-]+$) | ^\d+\*[a-z\d*]+$  # a reference, a product
    | %(?:2[0CF]|3[AD]) | ^\.{,2}/.*\.
    """
)
_CAMEL_WORD = re.compile(r"[A-Z][a-z]{2,}|(?<![A-Za-z])[a-z]{4,}|[A-Z]{4,}(?![a-z])")
_LONG_BUT_NO_KEY = re.compile(
    rf"^[A-Z0-9]{{1,12}}(?:_[A-Z0-9]{{1,12}}){{2,}}$|\b\d+\.\d+\.\d+\b"  # a constant or a version
    rf"|{ascii_uppercase}{ascii_lowercase}|{ascii_lowercase}{ascii_uppercase}"
)
_KEY_ALPHABET = re.compile(r"[\w+/.~%-]+=*", re.ASCII)
_COUNTING = "01234567890 09876543210"
_BASE32 = re.compile(r"(?=.*[2-7][A-Z])[A-Z2-7]+=*")
_HEX = re.compile(r"(?:0x)?[0-9a-fA-F-]+")

# The less a value's look proves, the longer it must be.
_SHORTEST_LETTERS_ONLY_PASSWORD = 8
_SHORTEST_INVENTED, _LONGEST_INVENTED = 7, 64
_SHORTEST_INVENTED_KEY = 10
_SHORTEST_GENERATED = 16
_SHORTEST_HEX = 20
_SHORTEST_WORD_FREE_KEY = 24
_SHORTEST_LONG_KEY = 32
_FEWEST_DISTINCT_HEX_DIGITS = 7
_FEWEST_JUMBLED_SYMBOLS = 8
_FEWEST_RUNS = 5
_LONG_WORD = 8
_LARGEST_SHARE_IN_CAMEL_CASE = 0.7
_LONGEST_MEAN_RUN = 7
"""Random text changes between digits, capitals and small letters at least this often."""
_LONGEST_MEAN_RUN_IN_BASE64 = 2.2


def is_placeholder(value: str) -> bool:
    return _PLACEHOLDER.search(value) is not None


def is_password(value: str) -> bool:
    """For a quoted value that is given to a password's name."""
    is_filler = len(set(value)) == 1 or value in _COUNTING
    if is_filler or is_placeholder(value) or value != value.strip():
        return False
    if " " in value or not value.isascii():
        return bool(re.search(r"[a-z]\d|\d[a-z]", value)) or _is_passphrase(value)
    if re.fullmatch(r"[A-Za-z_.:/#-]+", value):
        is_name = value.istitle() or value.isupper() or _NAME_OR_CAPTION.search(value)
        is_label = _LABEL_WORD.search(value) and "secret" not in value.lower()
        is_short = len(value) < _SHORTEST_LETTERS_ONLY_PASSWORD
        return is_generated(value) or not (is_name or is_label or is_short)
    is_prompt = re.fullmatch(r"[A-Z][A-Za-z]*!|[A-Za-z]+\d?[?*]", value)
    return any(map(str.isalnum, value)) and not is_prompt


def _is_passphrase(value: str) -> bool:
    is_word_list = re.fullmatch("[a-z]{3,}( [a-z]{3,}){3,}", value)
    return bool(is_word_list) and not (_SENTENCE_WORD.search(value) or _LABEL_WORD.search(value))


def is_unquoted_password(value: str) -> bool:
    """Without quotes, it could also name a variable or be a word of prose."""
    is_reference = _REFERENCE.fullmatch(value)
    is_word = re.fullmatch(r"[A-Za-z]{,11}[.:!]?|[A-Za-z]+[A-Z][a-z]{2,}", value)
    return not is_reference and not is_word and is_password(value)


def is_strong_password(value: str) -> bool:
    """Merely near the word `password`, it has to look like nothing else."""
    is_mixed = re.search("[a-z]", value) and re.search(r"[A-Z!@#$%^&*]", value)
    has_number = re.search(r"\d", _ALGORITHM.sub("", value))
    is_name = re.fullmatch(r"\w+[._/:=-][\w./:=-]*\w\.?", value)
    return bool(is_mixed and has_number and not is_name) and is_unquoted_password(value)


def is_technical(value: str) -> bool:
    """Whether this is a type, a standard, an address or a reference that has a number in it."""
    return _TECHNICAL.search(value) is not None


def is_invented(value: str) -> bool:
    """Whether this looks like a password, and like nothing else that a program holds."""
    if not _SHORTEST_INVENTED <= len(value) <= _LONGEST_INVENTED or is_technical(value):
        return False
    if _WORDS_AND_NUMBER.fullmatch(value):
        return not (is_placeholder(value) or _ALGORITHM.search(value))
    letters = re.sub(r"[_*!@#$%^&-]", "", value, count=1)
    has_symbol = re.search(r"[!@#$%^&*]", value)
    is_mixed = re.search("[A-Za-z]", value) and re.search(r"\d", value)
    if is_mixed and has_symbol:
        return not re.search(r"[(){}<>\[\]/=,]", value) and is_unquoted_password(value)
    return letters.isalnum() and _is_scrambled(letters)


def _is_scrambled(text: str) -> bool:
    """Whether capitals, small letters and digits follow each other as in no name."""
    runs = re.findall("[0-9]+|[A-Z]+|[a-z]+", text)
    in_words = sum(len(word) for word in _CAMEL_WORD.findall(text) if _is_pronounceable(word))
    is_mixed = not (text.islower() or text.isupper() or text.isdigit())
    return is_mixed and len(runs) >= _FEWEST_RUNS and in_words * 2 <= len(text)


def _is_pronounceable(word: str) -> bool:
    if word.istitle() and len(word) >= _LONG_WORD:
        return True
    return re.search("(?i)[aeiouy]", word) is not None and not _UNPRONOUNCEABLE.search(word)


def is_random_key(value: str) -> bool:
    """Whether this is long, in a key's alphabet, and made of no words."""
    if len(value) < _SHORTEST_GENERATED or not _KEY_ALPHABET.fullmatch(value):
        return False
    if _LONG_BUT_NO_KEY.search(value):
        return False
    if is_word_free_key(value):
        return True
    if is_placeholder(value) or _CHECKSUM_OR_DOTTED_NAME.search(value):
        return False
    # Prefixes aside, one long run that is neither a number nor a name.
    run = max(re.findall("[A-Za-z0-9]+", value), key=len, default="")
    in_words = sum(len(word) for word in _CAMEL_WORD.findall(run) if _is_pronounceable(word))
    fewest = _SHORTEST_GENERATED if run.isalpha() else _FEWEST_DISTINCT_HEX_DIGITS
    is_mixed = not run.isdigit() and len(set(run)) >= fewest
    is_whole = len(run) >= _SHORTEST_GENERATED and not re.search(r"/[a-z]{3,}/|\.\w{2,4}$", value)
    return is_whole and is_mixed and in_words * 2 < len(run)


def is_jumble(value: str) -> bool:
    """Whether this was drawn from the whole keyboard, as WordPress's salts are."""
    symbols = {character for character in value if not character.isalnum()}
    has_words = len(re.findall("[a-z]{4}", value)) * _SHORTEST_LONG_KEY > len(value)
    is_varied = len(symbols) >= _FEWEST_JUMBLED_SYMBOLS and len(set(value)) >= _SHORTEST_LONG_KEY
    return is_varied and value.isascii() and not has_words


def is_setting(value: str) -> bool:
    """For the rest of a line, which may hold any punctuation."""
    is_code = re.search(r"""[,;)\]}`"]$|\w\[|^\d+\.\d+$""", value)
    if value.isalpha() and value.islower():
        return is_password(value)
    return not is_code and any(map(str.isdigit, value)) and is_unquoted_password(value)


def is_url_password(value: str) -> bool:
    is_word = re.fullmatch(r"(?i)(my)?(pass(word|wd)?|pwd|secret|token)|[A-Z]+_[A-Z_]+", value)
    return not is_word and not is_placeholder(value)


def is_key(value: str) -> bool:
    """`token` and `key` name many other things, so this asks for more than `is_password`."""
    is_invented = re.search(r"[A-Za-z]\d+[A-Za-z]|\d[!@#$%^&*]|[!@#$%^&*]\w*\d", value)
    is_name = re.fullmatch(r"[\w-]+(?:[.:/][\w-]+)+|[A-Z0-9_]+|[a-z0-9]+(?:_[a-z0-9]+)+", value)
    if len(value) >= _SHORTEST_INVENTED_KEY and is_invented and not is_name and " " not in value:
        return is_password(value)
    return is_generated(value)


def is_generated(value: str) -> bool:
    """Whether a machine made this up: it hops between digits, capitals and small letters."""
    is_short = len(value) < _SHORTEST_GENERATED
    if is_short or " " in value or not value.isascii() or is_placeholder(value):
        return False
    if _HEX.fullmatch(value):
        return len(value) >= _SHORTEST_HEX and len(set(value)) >= _FEWEST_DISTINCT_HEX_DIGITS
    if _BASE32.fullmatch(value):
        return True
    in_camel_case = sum(map(len, re.findall("[A-Z][a-z]{3,}", value)))
    is_dotted_name = re.fullmatch(r"[a-z]+\d*(?:\.[a-z]+(?:[A-Z][a-z]+)*)+", value)
    if is_dotted_name or in_camel_case > _LARGEST_SHARE_IN_CAMEL_CASE * len(value):
        return False
    kinds = ["0" if c.isdigit() else "A" if c.isupper() else "a" for c in value if c.isalnum()]
    # A capital before small letters is only how a word starts.
    hops = sum(one != other and (one, other) != ("A", "a") for one, other in pairwise(kinds))
    is_mixed = "0" in kinds or kinds.count("A") * 4 > len(kinds)
    return is_mixed and hops * _LONGEST_MEAN_RUN >= len(value)


def is_word_free_key(value: str) -> bool:
    """Merely near a key's name, it must not be a path, a checksum or words with numbers."""
    words = [word for word in _WORD.findall(value) if not _UNPRONOUNCEABLE.search(word)]
    in_words = sum(map(len, words + _ALGORITHM.findall(value)))
    is_other = _CHECKSUM_OR_DOTTED_NAME.search(value)
    is_long = len(value) >= _SHORTEST_WORD_FREE_KEY or is_dense(value)
    return is_long and in_words * 3 < len(value) and not is_other and is_generated(value)


def is_long_key(value: str) -> bool:
    """Near a name that merely ends in `key`."""
    is_long = len(value) >= _SHORTEST_LONG_KEY
    return (is_long or is_mixed_case_key(value)) and is_word_free_key(value)


def is_mixed_case_key(value: str) -> bool:
    """With no telling name at all. Hexadecimal is more often a checksum or an id."""
    return is_dense(value.rpartition("_")[2]) and is_word_free_key(value)


def is_dense(value: str) -> bool:
    """Whether digits, capitals and small letters alternate as fast as in random base64."""
    runs = re.findall("[0-9]+|[A-Z]+|[a-z]+", value)
    has_all = all(re.search(kind, value) for kind in ("[0-9]", "[A-Z]", "[a-z]"))
    return has_all and _SHORTEST_GENERATED <= len(value) <= len(runs) * _LONGEST_MEAN_RUN_IN_BASE64


def has_random_part(value: str) -> bool:
    return any(map(is_generated, re.split(r"[;= ]", unquote(value))))
