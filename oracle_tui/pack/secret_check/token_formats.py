"""Keys and tokens that their own shape gives away."""

import re

from oracle_tui.pack.secret_check.rule import Rule
from oracle_tui.pack.secret_check.value_checks import is_mixed_case_key

_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = r"[\w-]"
_BASE64 = "[A-Za-z0-9+/]"
_HEX = "[0-9a-f]"

_FORMATS = {
    # Model providers and search services
    "anthropic-key": rf"sk-ant-[a-z]+\d*-{_URL_SAFE}{{20,}}",
    "openrouter-key": rf"sk-or-v1-{_ALNUM}{{32,}}",
    "openai-key": rf"sk-(?:(?:proj|svcacct|admin|None)-{_URL_SAFE}{{20,}}|{_ALNUM}{{32,}})",
    "xai-key": rf"xai-{_ALNUM}{{32,}}",
    "groq-key": rf"gsk_{_ALNUM}{{40,}}",
    "perplexity-key": rf"pplx-{_ALNUM}{{40,}}",
    "nvidia-key": rf"nvapi-{_URL_SAFE}{{50,}}",
    "hugging-face-token": rf"hf_{_ALNUM}{{34,}}",
    "replicate-token": rf"r8_{_ALNUM}{{37,}}",
    "langsmith-key": rf"lsv2_(?:pt|sk)_{_HEX}{{32}}_{_HEX}{{10}}",
    "pinecone-key": r"pcsk_\w{50,}",
    "elevenlabs-key": rf"sk_{_HEX}{{48}}",
    "bedrock-key": rf"ABSK{_BASE64}{{100,}}=*|bedrock-api-key-{_BASE64}{{28,}}=*",
    "together-key": rf"tgp_v1_{_URL_SAFE}{{40,}}",
    "llama-cloud-key": rf"llx-{_URL_SAFE}{{48}}",
    "firecrawl-key": rf"fc-{_HEX}{{32}}\b",
    "tavily-key": rf"tvly-(?:[a-z]+-)?{_ALNUM}{{20,}}",
    # Code hosts and registries
    "github-token": rf"gh[oprsu]_{_ALNUM}{{30,}}|github_pat_\w{{40,}}",
    "gitlab-token": r"gl(?:(?:p[at]|[dfw]|ffc|cb|im|soa|agen)t|rtr?|oas)-[\w-]{20,}(?:\.\w+\.\w+)?",
    "bitbucket-token": rf"ATBB{_ALNUM}{{32}}\b|BBDC-{_BASE64}{{40,}}",
    "sonar-token": rf"sq[apu]_{_HEX}{{40}}",
    "sourcegraph-token": r"sgp_\w{40,}",
    "buildkite-token": rf"bk[a-z]{{2}}_{_HEX}{{40}}",
    "clojars-token": rf"CLOJARS_{_HEX}{{60}}",
    "nuget-key": r"oy2[a-z0-9]{43}\b",
    "npm-token": rf"npm_{_ALNUM}{{36,}}",
    "pypi-token": rf"pypi-Ag{_URL_SAFE}{{40,}}",
    "rubygems-key": rf"rubygems_{_HEX}{{48}}",
    "docker-token": rf"dckr_[po]at_{_URL_SAFE}{{24,}}|SWM(?:TKN|KEY)-1-[\w+/-]{{40,}}",
    "artifactory-key": rf"AKCp{_ALNUM}{{69}}|cmVmdGtu{_ALNUM}{{56}}",
    # Clouds
    "aws-access-key": r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b",
    "google-api-key": rf"AIza{_URL_SAFE}{{35,}}",
    "google-oauth-secret": rf"GOCSPX-{_URL_SAFE}{{24,}}|ya29\.[\w.-]{{40,}}|1//0{_URL_SAFE}{{60,}}",
    "google-service-account": rf"ewogICJ0eXBlIjogInNlcnZpY2VfYWNjb3VudCI{_BASE64}{{500,}}=*",
    "azure-client-secret": r"[\w~.]{2,3}\dQ~[\w~.-]{31,}",
    "azure-key": rf"{_BASE64}{{52}}JQQJ99{_BASE64}{{26,}}=*",
    "alibaba-access-key": rf"LTAI{_ALNUM}{{20}}\b",
    "digitalocean-token": rf"do[opr]_v1_{_HEX}{{64}}",
    "heroku-key": rf"HRKU-{_URL_SAFE}{{36,}}",
    "fly-token": rf"fo1_{_URL_SAFE}{{43}}|fm[12][ar]?_{_BASE64}{{100,}}=*",
    "netlify-token": rf"nfp_{_ALNUM}{{36,}}",
    "supabase-key": rf"sbp_(?:v0_)?{_HEX}{{40}}|sb_secret_{_URL_SAFE}{{22,}}",
    "planetscale-token": r"pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}",
    "databricks-token": rf"dapi{_HEX}{{32}}",
    "tailscale-key": rf"tskey-[a-z]+-{_ALNUM}{{8,}}-{_ALNUM}{{20,}}",
    # Secret stores and infrastructure
    "vault-token": rf"hv[sbr]\.[A-Z0-9]{_URL_SAFE}{{23,}}",
    "terraform-token": rf"{_ALNUM}{{14}}\.atlasv1\.{_URL_SAFE}{{60,}}",
    "doppler-token": rf"dp\.[a-z]{{2,5}}\.(?:[\w-]+\.)?{_ALNUM}{{40,}}",
    "pulumi-token": rf"pul-{_HEX}{{40}}",
    "1password-token": rf"ops_eyJ{_URL_SAFE}{{100,}}|A3-[A-Z0-9]{{6}}-[A-Z0-9-]{{29,30}}\b",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "grafana-token": rf"glsa_{_ALNUM}{{32}}_{_HEX}{{8}}|(?:glc_|eyJrIjoi){_BASE64}{{32,}}=*",
    "sentry-token": r"sntry[su]_[\w+/=]{60,}",
    "new-relic-key": rf"NRA[AK]-{_ALNUM}{{27}}|NRI[IQ]-{_URL_SAFE}{{32}}|\w{{36}}NRAL\b",
    "dynatrace-token": r"dt0[a-z]\d\d\.[A-Z0-9]{24}\.[A-Z0-9]{64}",
    # Payments, messages and work tools
    "stripe-key": rf"[sr]k_(?:live|prod|test)_{_ALNUM}{{16,}}|whsec_{_BASE64}{{24,}}=*",
    "square-token": rf"sq0(?:atp|csp)-{_URL_SAFE}{{22,}}",
    "braintree-token": r"access_token\$production\$\w{16}\$\w{32}",
    "shopify-token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "slack-token": r"(?:xox[a-eoprs]|xapp)-\d[A-Za-z0-9-]{16,}",
    "slack-webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{30,})",
    "teams-webhook": r"office\.com/webhook(?:b2)?/([\w@/-]{100,})",
    "discord-webhook": rf"discord(?:app)?\.com/api/webhooks/\d+/({_URL_SAFE}{{50,}})",
    "discord-token": rf"[MNO][DTjz]{_ALNUM}{{22,26}}\.{_URL_SAFE}{{6}}\.{_URL_SAFE}{{38}}\b",
    "telegram-token": rf"(?:bot)?(\d{{8,10}}:AA{_URL_SAFE}{{32,}})",
    "twilio-key": rf"SK{_HEX}{{32}}\b",
    "sendgrid-key": rf"SG\.{_URL_SAFE}{{20,}}\.{_URL_SAFE}{{40,}}",
    "mailgun-key": rf"key-{_HEX}{{32}}\b",
    "mailchimp-key": rf"{_HEX}{{32}}-us\d\d?\b",
    "resend-key": rf"re_{_ALNUM}{{8}}_{_ALNUM}{{24}}\b",
    "brevo-key": rf"xkeysib-{_HEX}{{64}}-{_ALNUM}{{16}}",
    "atlassian-token": r"AT[AC]TT3[\w=-]{100,}",
    "linear-key": rf"lin_api_{_ALNUM}{{40}}",
    "hubspot-token": r"pat-(?:na|eu)\d-[0-9a-f-]{36}",
    "twitch-key": rf"live_\d{{8,12}}_{_ALNUM}{{30,}}",
    "notion-token": rf"ntn_{_ALNUM}{{40,}}",
    "figma-token": rf"figd_{_URL_SAFE}{{40,}}",
    "postman-key": rf"PMAK-{_HEX}{{24}}-{_HEX}{{34}}",
    "salesforce-token": r"00D\w{12}![\w.]{80,}",
    "dropbox-token": rf"sl\.(?:u\.)?{_URL_SAFE}{{130,}}",
    "facebook-token": rf"\d{{15,16}}\|{_URL_SAFE}{{27}}\b",
    "x-token": r"A{21}[\w%]{50,70}%3D\w{40,50}\b",
    # Formats of no one vendor
    "jwt": rf"eyJ{_URL_SAFE}{{10,}}\.(?:eyJ{_URL_SAFE}{{4,}}|\.[\w.-]+)\.{_URL_SAFE}{{16,}}",
}

_CRYPT = r"\$2[aby]\$\d\d\$[\w./]{53}|\$(?:[156y]|apr1|argon2id?)(?:\$[\w=,+./]+)+\$[\w+./]{22,}"


def _without_counts(shape: str) -> str:
    """Counting the letters of every format at once would make RE2's automaton ten times slower."""
    return re.sub(r"\{(\d+)(?:,\d*)?\}", lambda count: "+" if int(count[1]) else "*", shape)


RULES = (
    *(
        Rule(kind, f"({shape})", prefilter=_without_counts(shape), starts_word=True)
        for kind, shape in _FORMATS.items()
    ),
    Rule("password-hash", f"({_CRYPT})", prefilter=_without_counts(_CRYPT)),
    # Most vendors that are not listed follow this custom: a prefix, `_` and random letters.
    Rule(
        "secret",
        rf"(?:^|[^\w+/\\-]|\\[nrt])((?:[a-z][a-z0-9]{{1,9}}_){{1,3}}{_ALNUM}{{32,}})\b",
        is_mixed_case_key,
        prefilter=f"_{_ALNUM}{{32}}",
    ),
)
