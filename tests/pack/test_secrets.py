import json
from base64 import b64encode

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from oracle_tui.pack.secret_check.redaction import Redactor, has_marker, redact, redact_bytes
from tests.support.fake_keys import github_token, noise, private_key

RANDOM = noise(40)
TOKENS = {
    "github-token": github_token(),
    "aws-access-key": "AKIA" + noise(16).upper(),
    "anthropic-key": "sk-ant-" + "api03-" + noise(90),
    "openai-key": "sk-" + "proj-" + noise(80),
    "xai-key": "xai-" + noise(80),
    "tavily-key": "tvly-" + "dev-" + noise(32),
    "google-api-key": "AIza" + noise(35),
    "stripe-key": "sk_" + "live_" + noise(24),
    "slack-token": "xoxb-" + "1234567890-" + noise(24),
    "jwt": ".".join(["eyJ" + noise(20), "eyJ" + noise(30), noise(43)]),
    "private-key": b64encode("\n".join(private_key()).encode()).decode(),
}


@pytest.mark.parametrize("kind", TOKENS)
@pytest.mark.parametrize("line", ["{}", "x = '{}'", "?a=1&b={}&c", '"one\\n{}"', "q=a%3D{} "])
def test_a_token_is_replaced_wherever_it_stands(kind, line):
    text, found = redact("first\n" + line.format(TOKENS[kind]), "a.py")
    assert text == "first\n" + line.format(f"[REDACTED:{kind}]")
    assert [(entry.path, entry.line, entry.kind) for entry in found] == [("a.py", 2, kind)]
    assert has_marker(text) and redact(text, "a.py") == (text, [])


@pytest.mark.parametrize(
    ("path", "line", "secret"),
    [
        ("a.py", 'db_password = "{}"', "hunter2"),
        ("a.py", "connect(password='{}')", "correct-horse-battery-staple"),
        ("a.py", "PASSPHRASE: str = '{}'", "correct horse battery staple"),
        ("a.py", "SECRET_KEY = '{}'", "django-insecure-8$(k%s2x!v^9q#w0@z&l7"),
        ("a.py", "os.environ['API_KEY'] = '{}'", RANDOM),
        ("a.py", "os.getenv('DB_PASSWORD', '{}')", "Tr0ub4dor&3"),
        ("a.py", "session_token = '{}'", noise(900)),
        ("a.go", 'apiToken := "{}"', noise(32, alphabet="0123456789abcdef")),
        ("a.json", '{{"clientSecret": "{}"}}', "s3cr3t-Value!9"),
        ("a.json", '"{{\\"password\\":\\"{}\\"}}"', "supersecretpassword"),
        ("a.js", "url = 'postgres://app:{}@db:5432/shop'", "p@ssw0rd"),
        ("a.cs", '"Server=db;User Id=sa;Password={};"', "Str0ngOne"),
        ("a.yml", "  POSTGRES_PASSWORD: {}", "p&ss(w0rd;x"),
        ("a.yml", "- name: DB_PASSWORD\n  value: {}", "hunter2hunter2"),
        ("credentials", "aws_secret_access_key = {}", RANDOM[:20] + "/" + RANDOM[21:]),
        ("a.sh", "export SERVICE_TOKEN={}", RANDOM),
        ("a.xml", "<password>{}</password>", "hunter2"),
        ("(prompt)", "curl -H 'Authorization: Bearer {}'", RANDOM),
        ("(prompt)", "My password is {} and it fails.", "Wint3r!Cold"),
        ("(prompt)", "The API key is {}, so why a 401?", RANDOM),
        ("(prompt)", "curl -H 'Cookie: sid={}'", f"{RANDOM}; theme=dark"),
        ("a.txt", ".grok.com\tTRUE\t/\tTRUE\t0\tsso\t{}", RANDOM),
        ("a.md", "**Password:** {}", "Wint3r!Cold"),
        ("a.sh", "curl -s -u admin:{} $URL", "hunter2hunter2"),
        ("a.sh", "mysql -uroot -p{} shop", "hunter2hunter2"),
        ("a.sh", "git clone https://{}@host/a.git", RANDOM),
        ("a.yml", "MISTRAL_KEY: {}", RANDOM),
        ("a.yml", "PW: ${{DB_PASSWORD:-{}}}", "Wint3r!Cold"),
        ("a.c", '#define WIFI_PASSWORD "{}"', "Wint3r!Cold"),
        ("a.ts", "const apiKey =\n  `{}`;", RANDOM),
        ("a.ts", 'process.env.API_KEY ?? "{}"', RANDOM),
        ("a.java", 'source.setPassword("{}");', "Wint3r!Cold"),
        ("a.go", '"root:{}@tcp(db:3306)/shop"', "hunter2"),
        ("a.plist", "<key>API_KEY</key>\n<string>{}</string>", RANDOM),
        ("a.json", '{{"kty": "RSA", "d": "{}"}}', noise(340)),
    ],
)
def test_a_secret_is_known_by_its_name_or_place(path, line, secret):
    text, (found,) = redact(line.format(secret), path)
    assert text == line.format(f"[REDACTED:{found.kind}]")


@pytest.mark.parametrize("command", ["curl -u admin:{} host", "mysql -uroot -p{} shop"])
def test_each_command_on_a_line_loses_its_password(command):
    assert "hunter2" not in redact(" && ".join([command.format("hunter2hunter2")] * 2), "a.sh")[0]


@pytest.mark.parametrize(
    "line",
    [
        "password = request.form['password']",
        "password = hash_sha256(password1)",
        "PASSWORD_FIELD = 'password'; RESET_PASSWORD = 'reset_password'",
        '{"password": "Enter your password", "confirmPassword": "Passwort"}',
        'password = "${DB_PASSWORD}"; token = "{{ secrets.TOKEN }}"; secret = "<your-secret>"',
        'token = "IDENTIFIER"; eos_token = "<|endoftext|>"; token = "Keyword.Constant"',
        'api_key = "your-api-key-here"; secret = "arn:aws:iam"; auth = "oauth2_implicit"',
        "postgres://user:password@host/db redis://:${PASS}@cache http://localhost:80/@me",
        f"sha256 = '{noise(64, alphabet='0123456789abcdef')}'; nextToken = '{RANDOM}'",
        f"public_key = '{RANDOM}'; cacheKey = '{RANDOM}'; TOKEN_ADDRESS = '0x{'1a2b3c4d' * 5}'",
        "The password is Base64Encoded. See the token in docs/Version2/Chapter14/Signing.",
        "docker run -u 1000:1000 -p 127.0.0.1:8080:80 mysql",
        ".sk-fading-circle-with-a-rather-long-name, .task-" + noise(40),
        f"if '{private_key()[0]}' in text:\n    pass\nelse:\n    end = '{private_key()[-1]}'",
        f"pem = '{private_key()[0]}\\n' + body + '\\n{private_key()[-1]}'",
        "\n".join(private_key(label="CERTIFICATE")),
    ],
)
@pytest.mark.parametrize("path", ["a.py", "notes.md"])
def test_ordinary_code_is_left_alone(line, path):
    assert redact(line, path) == (line, [])


@pytest.mark.parametrize(
    "write",
    [
        "\n".join,
        "\r\n".join,
        " ".join,
        lambda lines: json.dumps({"private_key": "\n".join(lines)}).replace("/", "\\/"),
        lambda lines: "\n".join(f'    b"{line}\\n" +' for line in lines),
        lambda lines: "\n".join(f'text.append("{line}");' for line in lines),
        lambda lines: "\n".join(f"# {line}" for line in lines),
        lambda lines: "\n".join(f"-{line}" for line in lines[:-1]),
        lambda lines: "\n".join(
            [lines[0], "Proc-Type: 4,ENCRYPTED", "DEK-Info: DES", "", *lines[1:]]
        ),
    ],
)
@pytest.mark.parametrize("last_line", [None, "Zm9vYg=="])
def test_a_private_key_however_it_is_written(write, last_line):
    lines = private_key()
    lines[-2] = last_line or lines[-2]
    before = write(lines) + "\nprint('the code goes on')\n"
    text, found = redact(before, "a.txt")
    assert [entry.kind for entry in found] == ["private-key"]
    assert not any(line[start : start + 6] in text for line in lines[1:-1] for start in (0, 2))
    assert text.count("\n") == before.count("\n") and text.endswith("print('the code goes on')\n")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be", "utf-8-sig", "latin-1"])
def test_other_encodings_keep_theirs(encoding):
    text = "Grüße\r\n$token = '{}'\r\n"
    clean, found = redact_bytes(text.format(github_token()).encode(encoding), "a.ps1")
    assert clean.decode(encoding) == text.format("[REDACTED:github-token]")
    assert [entry.line for entry in found] == [2]


@settings(max_examples=30)
@given(
    st.lists(st.sampled_from([*TOKENS.values(), "\n".join(private_key())]), min_size=1, max_size=4),
    st.sampled_from([" ", "\n"]),
    st.integers(-2000, 100),
    st.sampled_from([0, 1, 2]),
)
def test_chunks_give_what_the_whole_gives(secrets, gap, shift, boundary):
    chunk = 300_000
    filler = f"word{gap}" * (([chunk - 128 * 1024, chunk, 2 * chunk][boundary] + shift) // 5)
    data = (filler + gap.join(secrets) + gap + filler).encode()
    redactor = Redactor("a")
    pieces = redactor.clean(data[start : start + chunk] for start in range(0, len(data), chunk))
    is_same = (b"".join(pieces), redactor.found) == redact_bytes(data, "a")
    assert is_same and len(redactor.found) == len(secrets)


def test_a_binary_file_loses_a_password_but_not_a_chance_match():
    chance = b"\xffPW\xa8>\xe8\x90U3c\x90_g\x1dz\xb1z;"
    assert redact_bytes(chance, "photo.jpg") == (chance, [])
    assert b"Wint" not in redact_bytes(b"\0pw Wint" + b"er7!go\0\0\x90\xff", "app.db")[0]
