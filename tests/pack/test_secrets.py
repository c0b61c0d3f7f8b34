import json
import sqlite3
from base64 import b64encode, encodebytes
from contextlib import closing
from random import Random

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
    "password-hash": "$2b" + "$12$" + noise(53),
    "secret": "acme_live_" + RANDOM,
    "private-key": b64encode("\n".join(private_key()).encode()).decode(),
}


@pytest.mark.parametrize("kind", TOKENS)
@pytest.mark.parametrize("line", ["{}", "x = '{}'", "?a=1&b={}&c", '"one\\n{}"'])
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
        ("a.json", '[{{"name": "sid", "value": "{}", "httpOnly": true}}]', RANDOM),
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
        ("a.json", '{{"pass": "{}"}}', "hunter22"),
        ("a.sh", "MYSQLPASS={}", "hunter2hunter2"),
        ("a.sh", "DB_PASSWORD={}", "$7k!Qz9@vb2#Lm"),
        ("a.sh", "curl $URL \\\n  --user 'me:{}'", "hunter2hunter2"),
        ("a.sql", "create user app identified with sha256_password by '{}';", "hunter2"),
        ("a.sql", "CREATE USER app IDENTIFIED BY {};", "Wint3rCold"),
        ("a.xml", '<Pass encoding="plain">{}</Pass>', "hunter2"),
        ("a.py", "smtp.login('me@example.com', '{}')", "Wint3r!Cold"),
        ("a.java", 'getConnection(url, "app", "{}")', "Wint3r!Cold"),
        ("a.java", 'client.setApiKey("{}");', noise(20)),
        ("a.py", "key = '{}'", noise(32, alphabet="0123456789abcdef")),
        ("a.py", "TOTP_SECRET = '{}'", "KRSXGZDEMFZW4TLVNRQXGYLEMFZWIYLT"),
        ("a.py", "'smtps://me@example.com:{}@smtp.example.com'", "hunter2"),
        ("a.py", "'s3://backup:{}@bucket'", RANDOM[:20] + "/" + RANDOM[21:]),
        ("a.log", "GET /?next=a%26token%3D{} 200", RANDOM),
        ("a.log", "GET /?q=a%3D{} 200", github_token()),
        ("a.log", "\x1b[1;32m{}\x1b[0m", github_token()),
        ("a.py", "STATUSPAGE_TOKEN = '{}'", RANDOM),
        ("a.py", "COSMOS_PRIMARY_KEY = '{}'", noise(86) + "=="),
        ("a.txt", noise(50) + " password={}", "hunter2hunter2"),
        ("a.md", "machine example.com login me password {}", "012345abcdef"),
        ("a.config", '<add key="MailPassword" value="{}"/>', "Prestige$$"),
        ("a.md", "Unseal Key 2: {}", noise(44)),
        ("a.http", "Authorization: Custom {}", RANDOM),
        ("a.json", '{{"kty": "RSA", "d": "{}"}}', noise(340)),
        ("a.php", "new PDO('mysql:host=db;dbname=shop', 'shop', '{}');", "greenotter41"),
        (
            "a.php",
            "define('NONCE_SALT', '{}');",
            "x7|Q{;a+R2 w^K`e(9)Z~m<L4&d]N_8%sT?5[uH=0,/jB$c#3Y!",
        ),
        ("a.java", 'connect(url,\n  "shop",\n  "{}");', "Otter#2031"),
        ("a.js", "crypto.createHmac('sha256', '{}')", RANDOM),
        ("a.py", "parser.add_argument('--password', default='{}')", "greenotter41"),
        ("a.h", '#define WIFI_PASSWORD "{}"', "greenotter41"),
        ("a.yml", "DB_PASSWORD: ${{DB_PASSWORD:-{}}}", "greenotter41"),
        ("a.yml", "password:\n  {}", "greenotter41"),
        ("a.tf", 'variable "db_password" {{\n  type = string\n  default = "{}"', "greenotter41"),
        ("a.properties", "datasource.password=${{DB_PASS:{}}}", "greenotter41"),
        ("a.properties", "mail.password={}", "wkrt plam zzuo qnex"),
        ("a.cnf", "password={}", "greenotter"),
        ("a.json", '{{"Jwt": {{"Key": "{}"}}}}', "Riverbank2031!"),
        ("a.json", '{{"key": "password",\n"value": "{}"}}', "greenotter41"),
        ("a.ipynb", '"text": ["DB_PASSWORD={}\\n"]', "greenotter41"),
        ("a.sh", "ldapsearch -D cn=admin -w {}", "greenotter41"),
        ("a.sh", "smbclient //files/share -U bob%{}", "greenotter41"),
        ("a.sh", "echo {} | docker login --password-stdin", "greenotter41"),
        ("a.csv", '\ufeffhost;Password;note\r\n"a;b";{};x\r\n', "greenotter41"),
        ("a.md", "| User | Password |\n|---|---|\n| bob | `{}` |", "greenotter41"),
        ("a.sql", "insert into t (note, api_key) values\n('a, b', NULL),\n(now(), '{}');", RANDOM),
        ("ops/db_password.txt", "{}\n", "greenotter41"),
        ("deploy", "{}\n", RANDOM),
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
        '"@inquirer/password": "^5.3.2", "parse-passwd": "1.0.0"',
        'id = "arn:aws:secretsmanager:eu-west-1:123456789012:secret:Shop-a1b2c3"',
        "let apiKey=provider2.auth.apiKey; Token::from_utf8Lossy2Str",
        "document.cookie = `sid=${encodeURIComponent(value)}; Path=/`",
        f"message = 'msg_{noise(24)}'; build = 'run_{noise(40, alphabet='0123456789abcdef')}'",
        "apiVersion: secrets-store.csi.x-k8s.io/v1alpha1 password='$(DB_PASS)'",
        "sign_in(password: '12345678'); sign_in(password: 'aaaaaaaa')",
        f'"image/png": "{noise(60)}/AIza{noise(35)}+{noise(40)}/pw\n{noise(76)}"',
        'rules = {"password": "^(?=.*[0-9])[A-Za-z0-9]+$"}',
        "'password' => 'required|min:8', '/forgot-password' => 'users/passwords#update'",
        "- POSTGRES_PASSWORD=${POSTGRES_PASSWORD:?Variable not set}",
        '"@radix-ui/react-password-toggle-field@0.1.3":',
        f"  integrity sha512-{noise(83)}/pw==\n\nWrap2-ansi@latest:",
        "docker run -v ${PWD}:/root/build/RPMS/x86_64 shop",
        '{"form.shop_password": "Kauppa-salasana", "fields": ["password1*", "password2*"]}',
        "login(user='robert1984', encoding='float32'); findPassword('uq7xg3k9w2mz5r8t')",
        "UNIQUE KEY `UK_B71CJLBENV945RB6GCON438AT` (`name`)",
        f"{{'token_type': 'bearer', 'id': '{RANDOM}'}}; store(key='invoice2031')",
        "Passwords are hashed with Argon2id, as RFC9106 says, since Python311.",
        "// Callers pass (userID1, role), as in [parser#1890]; shaderKey = 'avgPool2DBackprop'",
        "| Suite | Pass |\n|---|---|\n| all | **60** |",
        f'"{noise(70)}+pw\\n",\n"{noise(76)}\\n",',
        f'{{"token-plan.json": "{noise(64, alphabet="0123456789abcdef")}"}}',
        f"credentials.retrieve('item_{noise(24)}'); [credentials, 'aws.auth#sigv4a']",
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


@pytest.mark.parametrize(
    "start", [b"0\x82\x04\xa3\x02\x01\0\x02\x82\x01\x01", b"-----BEGIN PRIVATE "]
)
@pytest.mark.parametrize("line_end", ["", "\n  ", '" +\n  "', "\\n"])
def test_a_private_key_with_no_readable_header(start, line_end):
    lines = encodebytes((start + Random(0).randbytes(1190))[:1189]).decode().split()
    text, found = redact(f'<key>"{line_end.join(lines)}"\n</key>', "a.xml")
    markers = ["[REDACTED:private-key]"] * (len(lines) if line_end else 1)
    assert text == f'<key>"{line_end.join(markers)}"\n</key>'
    assert len(found) == 1


def test_a_kubernetes_secret_loses_its_values_and_a_config_map_keeps_them():
    data = "data:\n  url: {}\n  ca: '{}'\n  user: ${{USER_NAME}}\nmetadata:\n  name: shop-db\n"
    values = ("cG9zdGdyZXM=", "c2hvcA==")
    manifest = f"{data}kind: Secret\n---\nkind: ConfigMap\n{data.format(*values)}"
    manifest = manifest.replace("${USER_NAME}", "${{USER_NAME}}")
    text, found = redact(manifest.format(*values), "a.yaml")
    assert text == manifest.format(*["[REDACTED:kubernetes-secret]"] * 2)
    assert [entry.line for entry in found] == [2, 3]


@pytest.mark.parametrize(
    "text",
    [
        "pw: Shop1" + "_a" * 60 + "!",
        "curl x sshpass -p word1234 " * 4000,
        "a,password\nx,y" + " " * 200_000 + "z",
        "token | x\n|---|---|\n" + "a|" * 200_000,
    ],
    ids=len,
)
def test_awkward_text_does_not_stall_the_scan(text):
    assert redact(f"{text}\n{github_token()}", "a.txt")[0].endswith("[REDACTED:github-token]")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-8-sig"])
@pytest.mark.parametrize("text", ["user,password\r\nbob,{}\r\n", "{}\r\n"])
def test_a_mark_at_the_start_hides_no_heading_or_lone_value(encoding, text):
    clean, _ = redact_bytes(text.format("greenotter41").encode(encoding), "passwords.txt")
    assert "otter" not in clean.decode(encoding)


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


def test_a_csv_column_is_followed_through_every_chunk():
    rows = [b"name,password\n", *(b"%b,otter%d\n" % (b"x" * 400, n + 100) for n in range(2500))]
    chunks = (b"".join(rows[start : start + 800]) for start in range(0, len(rows), 800))
    redactor = Redactor("users.csv")
    assert b"otter" not in b"".join(redactor.clean(chunks))
    assert [entry.line for entry in redactor.found] == [*range(2, 2502)]


@pytest.mark.parametrize(
    "content", ["20.11.1", "bookworm12", noise(40, alphabet="0123456789abcdef")]
)
def test_a_file_of_one_ordinary_word_is_left_alone(content):
    assert redact(content, "deploy/VERSION") == (content, [])


@pytest.mark.parametrize(
    "data",
    [
        b"\0\xffPW\xa8>\xe8\x90U3c\x90_g\x1dz\xb1z;",
        b"\0\x89PW 1aD!xB4T\x86",
        b"\0_Z20highs_getColsEntriesP5HighsiN8pybind117array_tIiLi17EEE\0",
        b"DHE-PSK-AES256-CCM8\0AECDH-AES256-SHA\0",
        b"wrong password\0Curve25519Sha!\0unknown token: \xc0\0/src/x86_64/a1B2c3D4e5F6.rs\0",
    ],
)
def test_chance_matches_in_a_binary_file_are_left_alone(data):
    assert redact_bytes(data, "a.bin") == (data, [])


@pytest.mark.parametrize("encoding", ["UTF-8", "UTF-16le", "UTF-16be"])
def test_a_database_loses_its_secrets_and_still_opens(tmp_path, encoding):
    rows = {
        f"GitHub{github_token()} é": "GitHub" + "[REDACTED:github-token]".ljust(40, "*") + " é",
        "my password is Wint3r!Cold ok": "my password is *********** ok",
    }
    path = tmp_path / "chat.data"
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(f"pragma encoding = '{encoding}'; create table chat (text)")
        database.executemany("insert into chat values (?)", [(row,) for row in rows])
    path.write_bytes(redact_bytes(path.read_bytes(), path.name)[0])
    with closing(sqlite3.connect(path)) as database:
        assert [row for (row,) in database.execute("select * from chat")] == [*rows.values()]
