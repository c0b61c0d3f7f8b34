"""Made-up secrets. They are put together here so that no scanner finds one in the tests."""

import string
from base64 import b64encode
from random import Random


def noise(length, seed=0, alphabet=string.ascii_letters + string.digits):
    return "".join(Random(f"{length} {seed}").choices(alphabet, k=length))


def github_token(seed=0):
    return "ghp" + "_" + noise(36, seed)


def private_key(seed=0, label="RSA PRIVATE KEY"):
    """The lines of a PEM block."""
    body = b64encode(Random(seed).randbytes(1190)).decode()
    lines = [body[start : start + 64] for start in range(0, len(body), 64)]
    return [f"-----BEGIN {label}-----", *lines, f"-----END {label}-----"]
