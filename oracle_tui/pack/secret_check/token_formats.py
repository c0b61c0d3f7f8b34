"""Keys and tokens that their own shape gives away, as RE2 patterns that start at a word."""

_ALNUM = "[A-Za-z0-9]"
_URL_SAFE = r"[\w-]"
_BASE64 = "[A-Za-z0-9+/]"
_HEX = "[0-9a-f]"
# As in a kubeconfig: "-----BEGIN ", then "PRIVATE" at each of its three alignments.
_PEM_HEADER_IN_BASE64 = f"LS0tLS1CRUdJTi{_BASE64}{{0,16}}(?:UFJJVkFUR|BSSVZBVE|QUklWQVRF)"

TOKEN_FORMATS = {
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
    "tavily-key": rf"tvly-(?:[a-z]+-)?{_ALNUM}{{20,}}",
    # Code hosts and registries
    "github-token": rf"gh[oprsu]_{_ALNUM}{{30,}}|github_pat_\w{{40,}}",
    "gitlab-token": rf"gl(?:pat|ptt|rt|dt|cbt|oas)-{_URL_SAFE}{{20,}}(?:\.\w+\.\w+)?",
    "npm-token": rf"npm_{_ALNUM}{{36,}}",
    "pypi-token": rf"pypi-Ag{_URL_SAFE}{{40,}}",
    "rubygems-key": rf"rubygems_{_HEX}{{48}}",
    "docker-token": rf"dckr_[po]at_{_URL_SAFE}{{24,}}",
    "artifactory-key": rf"AKCp{_ALNUM}{{69}}",
    # Clouds
    "aws-access-key": r"A(?:KIA|SIA|BIA|CCA)[A-Z0-9]{16}\b",
    "google-api-key": rf"AIza{_URL_SAFE}{{35,}}",
    "google-oauth-secret": rf"GOCSPX-{_URL_SAFE}{{24,}}|ya29\.[\w.-]{{40,}}|1//0{_URL_SAFE}{{60,}}",
    "azure-client-secret": r"[\w~.]{3}[78]Q~[\w~.-]{31,}",
    "alibaba-access-key": rf"LTAI{_ALNUM}{{20}}\b",
    "digitalocean-token": rf"do[opr]_v1_{_HEX}{{64}}",
    "heroku-key": rf"HRKU-{_URL_SAFE}{{36,}}",
    "fly-token": rf"fo1_{_URL_SAFE}{{43}}|fm2_{_BASE64}{{100,}}=*",
    "netlify-token": rf"nfp_{_ALNUM}{{36,}}",
    "supabase-key": rf"sbp_{_HEX}{{40}}|sb_secret_{_URL_SAFE}{{22,}}",
    "planetscale-token": r"pscale_(?:tkn|pw|oauth)_[\w.=-]{32,}",
    "databricks-token": rf"dapi{_HEX}{{32}}",
    "tailscale-key": rf"tskey-[a-z]+-{_ALNUM}{{8,}}-{_ALNUM}{{20,}}",
    # Secret stores and infrastructure
    "vault-token": rf"hv[sbr]\.[A-Z0-9]{_URL_SAFE}{{23,}}",
    "terraform-token": rf"{_ALNUM}{{14}}\.atlasv1\.{_URL_SAFE}{{60,}}",
    "doppler-token": rf"dp\.(?:pt|st|sa|ct)\.(?:[\w-]+\.)?{_ALNUM}{{40,}}",
    "pulumi-token": rf"pul-{_HEX}{{40}}",
    "1password-token": rf"ops_eyJ{_URL_SAFE}{{100,}}",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{58}",
    "grafana-token": rf"glsa_{_ALNUM}{{32}}_{_HEX}{{8}}|glc_{_BASE64}{{32,}}=*",
    "sentry-token": r"sntry[su]_[\w+/=]{60,}",
    "new-relic-key": r"NRAK-[A-Z0-9]{27}",
    # Payments, messages and work tools
    "stripe-key": rf"[sr]k_(?:live|test)_{_ALNUM}{{16,}}|whsec_{_BASE64}{{24,}}=*",
    "square-token": rf"sq0(?:atp|csp)-{_URL_SAFE}{{22,}}",
    "shopify-token": r"shp(?:at|ca|pa|ss)_[0-9a-fA-F]{32}",
    "slack-token": r"(?:xox[abeprs]|xapp)-\d[A-Za-z0-9-]{16,}",
    "slack-webhook": r"hooks\.slack\.com/(?:services|workflows|triggers)/([\w/]{30,})",
    "discord-webhook": rf"discord(?:app)?\.com/api/webhooks/\d+/({_URL_SAFE}{{50,}})",
    "discord-token": rf"[MNO][DTjz]{_ALNUM}{{22,26}}\.{_URL_SAFE}{{6}}\.{_URL_SAFE}{{38}}\b",
    "telegram-token": rf"(?:bot)?(\d{{8,10}}:AA{_URL_SAFE}{{32,}})",
    "twilio-key": rf"SK{_HEX}{{32}}\b",
    "sendgrid-key": rf"SG\.{_URL_SAFE}{{20,}}\.{_URL_SAFE}{{40,}}",
    "mailchimp-key": rf"{_HEX}{{32}}-us\d\d?\b",
    "resend-key": rf"re_{_ALNUM}{{8}}_{_ALNUM}{{24}}\b",
    "brevo-key": rf"xkeysib-{_HEX}{{64}}-{_ALNUM}{{16}}",
    "atlassian-token": r"ATATT3[\w=-]{100,}",
    "linear-key": rf"lin_api_{_ALNUM}{{40}}",
    "notion-token": rf"ntn_{_ALNUM}{{40,}}",
    "figma-token": rf"figd_{_URL_SAFE}{{40,}}",
    "postman-key": rf"PMAK-{_HEX}{{24}}-{_HEX}{{34}}",
    # Formats of no one vendor
    "jwt": rf"eyJ{_URL_SAFE}{{10,}}\.(?:eyJ{_URL_SAFE}{{4,}}|\.[\w.-]+)\.{_URL_SAFE}{{16,}}",
    "private-key": rf"{_PEM_HEADER_IN_BASE64}{_BASE64}{{40,}}=*",
}
