"""Token formats. A more specific landmark comes before a more general one."""

from typing import NamedTuple


class Format(NamedTuple):
    """A token is `lead`, `landmark` and `body` in a row. `id` is `service` or `service:kind`."""

    id: str
    name: str
    landmark: str
    body: str
    sample: str
    lead: str = ""

    @property
    def service(self) -> str:
        return self.id.partition(":")[0].removeprefix("generic")


def _alnum(least: int) -> str:
    return rf"[A-Za-z\d]{{{least},}}"


def _word(least: int) -> str:
    return rf"\w{{{least},}}"


def _url_safe(least: int) -> str:
    return rf"[\w-]{{{least},}}"


def _dotted(least: int) -> str:
    return rf"[\w.-]{{{least - 1},}}[\w-]"


def _base64(least: int) -> str:
    return rf"[A-Za-z\d+/]{{{least},}}=*"


FORMATS = (
    # Models and AI tools
    Format("anthropic", "ANTHROPIC_API_KEY", "sk-ant-", _url_safe(20), "sk-ant-api03-{url:93}AA"),
    Format("openai", "OPENAI_API_KEY", "sk-(?:proj|svcacct|admin|None)-", _url_safe(20), "sk-proj-{url:120}"),
    Format("openrouter", "OPENROUTER_API_KEY", "sk-or-v1-", _alnum(32), "sk-or-v1-{hex:64}"),
    Format("langfuse", "LANGFUSE_SECRET_KEY", "sk-lf-", _url_safe(30), "sk-lf-{uuid}"),
    Format("groq", "GROQ_API_KEY", "gsk_", _alnum(40), "gsk_{b62:52}"),
    Format("xai", "XAI_API_KEY", "xai-", _alnum(40), "xai-{b62:80}"),
    Format("perplexity", "PERPLEXITY_API_KEY", "pplx-", _alnum(40), "pplx-{b62:48}"),
    Format("huggingface", "HF_TOKEN", "hf_|api_org_", _alnum(30), "hf_{b62:34}"),
    Format("replicate", "REPLICATE_API_TOKEN", "r8_", _alnum(30), "r8_{b62:37}"),
    Format("nvidia", "NVIDIA_API_KEY", "nvapi-", _url_safe(40), "nvapi-{url:64}"),
    Format("cerebras", "CEREBRAS_API_KEY", "csk-", _alnum(40), "csk-{lower:48}"),
    Format("fireworks", "FIREWORKS_API_KEY", "fw_", _alnum(22), "fw_{b62:24}"),
    Format("together", "TOGETHER_API_KEY", "tgp_v1_", _url_safe(30), "tgp_v1_{url:43}"),
    Format("anyscale", "ANYSCALE_API_KEY", "esecret_", _alnum(20), "esecret_{lower:26}"),
    Format("langsmith", "LANGSMITH_API_KEY", "lsv2_(?:pt|sk)_", _word(32), "lsv2_pt_{hex:32}_{hex:10}"),
    Format("pinecone", "PINECONE_API_KEY", "pcsk_", _word(40), "pcsk_{b62:6}_{b62:63}"),
    Format("tavily", "TAVILY_API_KEY", "tvly-", _url_safe(24), "tvly-dev-{b62:32}"),
    Format("firecrawl", "FIRECRAWL_API_KEY", "fc-", r"[a-f\d]{32}", "fc-{hex:32}"),
    Format("jina", "JINA_API_KEY", "jina_", _url_safe(50), "jina_{hex:32}{b62:28}"),
    Format("voyage", "VOYAGE_API_KEY", "pa-", r"[\w-]{43}", "pa-{b62:43}"),
    Format("llamacloud", "LLAMA_CLOUD_API_KEY", "llx-", _alnum(40), "llx-{b62:48}"),
    Format("wandb", "WANDB_API_KEY", "wandb_v1_", _word(40), "wandb_v1_{b62:77}"),
    Format("runpod", "RUNPOD_API_KEY", "rpa_", _alnum(40), "rpa_{b62:46}"),
    Format("e2b", "E2B_API_KEY", "e2b_", r"[a-f\d]{40}", "e2b_{hex:40}"),
    Format("apify", "APIFY_TOKEN", "apify_api_", _alnum(30), "apify_api_{b62:36}"),
    Format("cursor", "CURSOR_API_KEY", "key_", r"[a-z\d]{64}", "key_{hex:64}"),
    Format("dify", "DIFY_API_KEY", "(?:app|dataset|ds)-", r"(?=\w*[A-Z])[A-Za-z\d]{24}", "app-Q{b62:23}"),
    # Clouds and hosting
    Format("aws", "AWS_ACCESS_KEY_ID", "AKIA|ASIA|ABIA|ACCA", r"[A-Z\d]{16}", "AKIA{upper:16}"),
    Format("aws:bedrock", "AWS_BEARER_TOKEN_BEDROCK", "ABSK|bedrock-api-key-", _base64(80), "ABSK{b64:128}"),
    Format(
        "aws:session", "AWS_SESSION_TOKEN", "IQoJb3JpZ2lu|FwoGZXIvYXdz", _base64(60), "IQoJb3JpZ2lu{b64:400}"
    ),
    Format("google", "GOOGLE_API_KEY", "AIza", _url_safe(30), "AIzaSy{url:33}"),
    Format("google:express", "GOOGLE_API_KEY", r"AQ\.Ab8R", _url_safe(40), "AQ.Ab8R{url:46}"),
    Format("google:oauth-client", "GOOGLE_CLIENT_SECRET", "GOCSPX-", _url_safe(24), "GOCSPX-{url:28}"),
    Format("google:access", "GOOGLE_ACCESS_TOKEN", r"ya29\.", _dotted(30), "ya29.{url:120}"),
    Format("google:refresh", "GOOGLE_REFRESH_TOKEN", "1//0", _url_safe(40), "1//0{url:98}"),
    Format(
        "firebase",
        "FCM_SERVER_KEY",
        ":APA91b",
        _url_safe(100),
        "AAAA{b62:7}:APA91b{url:134}",
        lead=r"AAAA[\w-]{7}",
    ),
    Format(
        "azure", "AZURE_CLIENT_SECRET", r"\dQ~", r"[\w~.-]{31,34}", "{b62:3}8Q~{b62:34}", lead=r"[\w~.-]{3}"
    ),
    Format(
        "azure:service",
        "AZURE_API_KEY",
        "JQQJ9[9DH]",
        _alnum(20),
        "{b62:52}JQQJ99{b62:26}",
        lead=r"[A-Za-z\d]{52}",
    ),
    Format(
        "azure:storage",
        "AZURE_STORAGE_KEY",
        r"\+ASt",
        r"[A-Za-z\d+/]{6}==",
        "{b62:76}+ASt{b62:6}==",
        lead=r"[A-Za-z\d+/]{76}",
    ),
    Format("digitalocean", "DIGITALOCEAN_TOKEN", "do[opr]_v1_", _alnum(60), "dop_v1_{hex:64}"),
    Format("cloudflare", "CLOUDFLARE_API_TOKEN", "cf(?:ut|at|k)_", _alnum(40), "cfut_{b62:48}"),
    Format("cloudflare:tunnel", "TUNNEL_TOKEN", "eyJhIjoi", _base64(120), "eyJhIjoi{b62:176}"),
    Format("heroku", "HEROKU_API_KEY", "HRKU-", _url_safe(32), "HRKU-AA{url:58}"),
    Format("vercel", "VERCEL_TOKEN", "vc[pciark]_|vercel_blob_rw_", _word(24), "vcp_{b62:56}"),
    Format("netlify", "NETLIFY_AUTH_TOKEN", "nf[pcoub]_", _alnum(32), "nfp_{b62:36}"),
    Format("fly", "FLY_API_TOKEN", "fo1_|fm[12][ar]?_", r"[\w+/=-]{40,}", "fm2_{b62:120}"),
    Format("render", "RENDER_API_KEY", "rnd_", _alnum(24), "rnd_{b62:28}"),
    Format("deno", "DENO_DEPLOY_TOKEN", "dd[po]_", _alnum(32), "ddp_{b62:36}"),
    Format("yandex", "YC_API_KEY", "AQVN|y0_", _url_safe(35), "AQVN{url:36}"),
    Format("yandex:iam", "YC_TOKEN", r"t1\.", r"[\w-]{20,}={0,2}\.[\w-]{86}={0,2}", "t1.{url:90}.{url:86}"),
    Format("tailscale", "TS_AUTHKEY", "tskey-", _url_safe(20), "tskey-auth-{b62:12}-{b62:32}"),
    Format("openshift", "OPENSHIFT_TOKEN", "sha256~", _url_safe(43), "sha256~{url:43}"),
    # Chinese services
    Format("alibaba", "ALIBABA_CLOUD_ACCESS_KEY_ID", "LTAI", r"[A-Za-z\d]{12,30}", "LTAI5t{b62:18}"),
    Format("tencent", "TENCENTCLOUD_SECRET_ID", "AKID", _alnum(28), "AKID{b62:32}"),
    Format("volcengine", "VOLC_ACCESSKEY", "AKLT|AKTP", _url_safe(16), "AKLT{b62:43}"),
    Format("jdcloud", "JDCLOUD_ACCESS_KEY", "JDC_", r"[A-Z\d]{25,40}", "JDC_{upper:28}"),
    Format(
        "baidu", "QIANFAN_API_KEY", "bce-v3/ALTAK-", r"[A-Za-z\d/]{20,}", "bce-v3/ALTAK-{b62:21}/{hex:40}"
    ),
    Format(
        "zhipu",
        "ZHIPUAI_API_KEY",
        r"[a-f0-9]{32}\.",
        r"(?![a-z]{16})[A-Za-z\d]{16}",
        "{hex:32}.{b62:16}",
        lead="(?:)",
    ),
    Format(
        "ollama", "OLLAMA_API_KEY", r"[a-f0-9]{32}\.", r"(?=.*[A-Z])[\w-]{24}", "{hex:32}.Q{b62:23}", "(?:)"
    ),
    Format("kimi", "KIMI_API_KEY", "sk-kimi-", _alnum(32), "sk-kimi-{b62:64}"),
    Format(
        "modelscope", "MODELSCOPE_API_KEY", "ms-", r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}", "ms-{uuid}"
    ),
    Format("coze", "COZE_API_TOKEN", "[ps]at_", _alnum(60), "pat_{b62:64}"),
    Format("dingtalk", "DINGTALK_SECRET", "SEC", r"[a-f\d]{64}", "SEC{hex:64}"),
    Format("feishu", "FEISHU_ACCESS_TOKEN", "t-g10", _dotted(30), "t-g10{b62:37}"),
    Format("serverchan", "SERVERCHAN_SENDKEY", "SCT", r"\d{4,8}T[A-Za-z\d]{20,}", "SCT{digit:6}T{b62:24}"),
    Format("wxpusher", "WXPUSHER_APP_TOKEN", "AT_", r"[A-Za-z\d]{32}", "AT_{b62:32}"),
    # Source hosts, registries and build tools
    Format("github", "GITHUB_TOKEN", "gh[pousr]_", _alnum(20), "ghp_{b62:36}"),
    Format("github:app", "GITHUB_TOKEN", r"ghs_\d+_eyJ", _dotted(40), "ghs_{digit:6}_eyJ{b62:30}.{url:90}"),
    Format("github:fine-grained", "GITHUB_TOKEN", "github_pat_", _word(22), "github_pat_{b62:22}_{b62:59}"),
    Format(
        "gitlab",
        "GITLAB_TOKEN",
        "gl(?:pat|dt|rt|ptt|cbt|ft|oas|agent|imt|soat|ffct)-|GR1348941",
        r"[\w-]{20,}(?:\.[a-z\d]{2}\.?[a-z\d]{7,9})?",
        "glpat-{url:20}",
    ),
    Format("bitbucket", "BITBUCKET_APP_PASSWORD", "ATBB", _alnum(28), "ATBB{b62:32}"),
    Format("atlassian", "ATLASSIAN_API_TOKEN", "AT[AC]TT3", r"[\w=-]{40,}", "ATATT3{url:170}={upper:8}"),
    Format("npm", "NPM_TOKEN", "npm_", _alnum(30), "npm_{b62:36}"),
    Format("pypi", "PYPI_TOKEN", "pypi-Ag", _url_safe(40), "pypi-AgEIcHlwaS5vcmc{url:120}"),
    Format("rubygems", "GEM_HOST_API_KEY", "rubygems_", _alnum(48), "rubygems_{hex:48}"),
    Format("crates", "CARGO_REGISTRY_TOKEN", "cio", r"(?=\w*[A-Z])[A-Za-z\d]{32}", "cioQ{b62:31}"),
    Format("nuget", "NUGET_API_KEY", "oy2", r"[a-z\d]{43}", "oy2{lower:43}"),
    Format("clojars", "CLOJARS_TOKEN", "CLOJARS_", _alnum(60), "CLOJARS_{hex:60}"),
    Format("docker", "DOCKER_TOKEN", "dckr_[po]at_", _url_safe(24), "dckr_pat_{url:27}"),
    Format("docker:swarm", "SWARM_JOIN_TOKEN", "SWMTKN-1-", _url_safe(50), "SWMTKN-1-{lower:50}-{lower:25}"),
    Format("jfrog", "JFROG_API_KEY", "AKCp|cmVmd", _alnum(50), "AKCp{b62:69}"),
    Format("circleci", "CIRCLE_TOKEN", "CCI(?:PAT|PRJ)_", _word(40), "CCIPAT_{b62:22}_{hex:40}"),
    Format("buildkite", "BUILDKITE_API_TOKEN", "bk(?:ua|ct|aa|ar)_", _alnum(40), "bkua_{hex:40}"),
    Format("sonarqube", "SONAR_TOKEN", "sq[uap]_", _alnum(40), "sqp_{hex:40}"),
    Format("sourcegraph", "SRC_ACCESS_TOKEN", "sgp_", _word(40), "sgp_{hex:16}_{hex:40}"),
    Format("pulumi", "PULUMI_ACCESS_TOKEN", "pul-", _alnum(40), "pul-{hex:40}"),
    Format(
        "terraform",
        "TF_TOKEN",
        r"\.atlasv1\.",
        _url_safe(60),
        "{b62:14}.atlasv1.{b62:67}",
        lead=r"[A-Za-z\d]{14}",
    ),
    Format(
        "harness",
        "HARNESS_API_KEY",
        r"[ps]at\.",
        r"[\w-]{22}\.\w{24}\.\w{20}",
        "pat.{b62:22}.{hex:24}.{b62:20}",
    ),
    Format("postman", "POSTMAN_API_KEY", "PMAK-", _url_safe(50), "PMAK-{hex:24}-{hex:34}"),
    Format("prefect", "PREFECT_API_KEY", "pn[ub]_", _alnum(36), "pnu_{b62:36}"),
    Format("trigger", "TRIGGER_SECRET_KEY", "tr_(?:dev|prod|stg|pat)_", _alnum(20), "tr_prod_{b62:20}"),
    # Secret stores
    Format("vault", "VAULT_TOKEN", r"hv[sbr]\.", _url_safe(24), "hvs.{url:90}"),
    Format(
        "doppler", "DOPPLER_TOKEN", r"dp\.(?:pt|st|ct|sa|scim|audit)\.", _dotted(40), "dp.st.prd.{b62:43}"
    ),
    Format("1password", "OP_SERVICE_ACCOUNT_TOKEN", "ops_eyJ", r"[\w+/=-]{60,}", "ops_eyJ{b62:250}"),
    Format(
        "1password:secret-key",
        "OP_SECRET_KEY",
        "A3-",
        r"[A-Z\d]{6}(?:-[A-Z\d]{5,11}){4,5}",
        "A3-{upper:6}-{upper:11}-{upper:5}-{upper:5}-{upper:5}",
    ),
    Format(
        "sessionmcp",
        "SESSIONMCP_MASTER_KEY",
        "sessionmcp-master-key-1:",
        _alnum(64),
        "sessionmcp-master-key-1:{hex:64}",
    ),
    Format("age", "AGE_SECRET_KEY", "AGE-SECRET-KEY-(?:PQ-)?1", _alnum(58), "AGE-SECRET-KEY-1{upper:58}"),
    # Data and monitoring
    Format("supabase", "SUPABASE_ACCESS_TOKEN", "sbp_|sb_secret_", _url_safe(24), "sbp_{hex:40}"),
    Format(
        "planetscale", "PLANETSCALE_TOKEN", "pscale_(?:tkn|pw|oauth)_", _url_safe(32), "pscale_pw_{url:43}"
    ),
    Format("neon", "NEON_API_KEY", "napi_", _alnum(48), "napi_{lower:64}"),
    Format("neon:password", "PGPASSWORD", "npg_", _alnum(12), "npg_{b62:12}"),
    Format("aiven", "AIVEN_PASSWORD", "AVNS_", _url_safe(16), "AVNS_{url:19}"),
    Format("databricks", "DATABRICKS_TOKEN", "dapi", r"[a-f\d]{32}(?:-\d)?", "dapi{hex:32}"),
    Format("clickhouse", "CLICKHOUSE_KEY_SECRET", "4b1d", r"(?=\w*[G-Z])[A-Za-z\d]{38}", "4b1dQ{b62:37}"),
    Format("confluent", "CONFLUENT_API_SECRET", "cflt", _base64(60), "cflt{b62:60}"),
    Format("mongodb", "MONGODB_ATLAS_CLIENT_SECRET", "mdb_sa_sk_", _url_safe(40), "mdb_sa_sk_{b62:40}"),
    Format("axiom", "AXIOM_TOKEN", "xa[ap]t-", _url_safe(36), "xaat-{uuid}"),
    Format("inngest", "INNGEST_SIGNING_KEY", "signkey-", _url_safe(64), "signkey-prod-{hex:64}"),
    Format("xata", "XATA_API_KEY", "xau_", _alnum(30), "xau_{b62:33}"),
    Format(
        "airtable",
        "AIRTABLE_TOKEN",
        r"pat[A-Za-z0-9]{14}\.",
        r"[a-f\d]{64}",
        "pat{b62:14}.{hex:64}",
        lead="(?:)",
    ),
    Format("grafana", "GRAFANA_TOKEN", "glsa_|glc_|eyJrIjoi", r"[\w+/=]{32,}", "glsa_{b62:32}_{hex:8}"),
    Format("sentry", "SENTRY_AUTH_TOKEN", "sntry[sua]_", r"[\w+/=]{40,}", "sntryu_{hex:64}"),
    Format("newrelic", "NEW_RELIC_API_KEY", "NR(?:AK|AA|II|IQ)-", _url_safe(27), "NRAK-{upper:27}"),
    Format(
        "dynatrace",
        "DT_API_TOKEN",
        r"dt0[cs]\d\d\.",
        r"[A-Za-z\d-]{8,128}\.[A-Za-z\d]{64}",
        "dt0c01.{upper:24}.{upper:64}",
    ),
    Format("posthog", "POSTHOG_PERSONAL_API_KEY", "ph[xsar]_", _alnum(40), "phx_{b62:47}"),
    Format(
        "launchdarkly",
        "LAUNCHDARKLY_SDK_KEY",
        "sdk-",
        r"[a-f\d]{8}(?:-[a-f\d]{4}){3}-[a-f\d]{12}",
        "sdk-{uuid}",
    ),
    Format("mapbox", "MAPBOX_SECRET_TOKEN", r"sk\.eyJ", _dotted(40), "sk.eyJ{url:60}.{url:22}"),
    # Payments and shops
    Format("stripe", "STRIPE_SECRET_KEY", "[sr]k_(?:live|test|prod)_", _alnum(10), "sk_live_{b62:99}"),
    Format("stripe:webhook", "STRIPE_WEBHOOK_SECRET", "whsec_", _base64(24), "whsec_{b62:32}"),
    Format("square", "SQUARE_ACCESS_TOKEN", "sq0(?:atp|csp)-", _url_safe(22), "sq0atp-{url:22}"),
    Format(
        "braintree",
        "BRAINTREE_ACCESS_TOKEN",
        r"access_token\$(?:production|sandbox)\$",
        r"[a-z\d]{16}\$[a-f\d]{32}",
        "access_token$production${lower:16}${hex:32}",
    ),
    Format(
        "paddle",
        "PADDLE_API_KEY",
        "pdl_(?:live|sdbx)_apikey_",
        _word(40),
        "pdl_live_apikey_{lower:26}_{b62:22}_{b62:3}",
    ),
    Format(
        "plaid",
        "PLAID_ACCESS_TOKEN",
        "access-(?:sandbox|development|production)-",
        _url_safe(36),
        "access-production-{uuid}",
    ),
    Format("flutterwave", "FLW_SECRET_KEY", "FLWSECK(?:_TEST)?-", _url_safe(12), "FLWSECK-{hex:32}-X"),
    Format("shopify", "SHOPIFY_ACCESS_TOKEN", "shp(?:at|ca|pa|ss)_", _alnum(32), "shpat_{hex:32}"),
    Format("woocommerce", "WC_CONSUMER_SECRET", "cs_", r"[a-f\d]{40}", "cs_{hex:40}"),
    Format("shippo", "SHIPPO_API_KEY", "shippo_(?:live|test)_", _alnum(40), "shippo_live_{hex:40}"),
    Format("easypost", "EASYPOST_API_KEY", "EZ[AT]K", _alnum(54), "EZAK{b62:54}"),
    Format("duffel", "DUFFEL_ACCESS_TOKEN", "duffel_(?:live|test)_", _url_safe(43), "duffel_live_{url:43}"),
    Format(
        "mercadopago",
        "MERCADOPAGO_ACCESS_TOKEN",
        "APP_USR-",
        r"\d{6,}-\d{6}-[a-f\d]{32}-\d+",
        "APP_USR-{digit:16}-{digit:6}-{hex:32}-{digit:9}",
    ),
    # Messaging and mail
    Format(
        "slack",
        "SLACK_BOT_TOKEN",
        r"xox[abcdeprs]-|xoxe\.xox[bp]-|xapp-|xwfp-",
        r"[\w%-]{16,}",
        "xoxb-{digit:12}-{digit:13}-{b62:24}",
    ),
    Format(
        "discord",
        "DISCORD_TOKEN",
        r"\.[GXYZCD][\w-]{5}\.[\w-]{16}",
        r"[\w-]{11,24}",
        "M{b62:25}.G{b62:5}.{url:38}",
        lead=r"[MNO][\w-]{22,27}",
    ),
    Format(
        "telegram", "TELEGRAM_BOT_TOKEN", r"\d:AA", r"[\w-]{30,36}", "{digit:10}:AA{url:33}", lead=r"\d{5,12}"
    ),
    Format("twilio", "TWILIO_API_KEY", "SK", r"[a-f\d]{32}", "SK{hex:32}"),
    Format("sendgrid", "SENDGRID_API_KEY", r"SG\.", r"[\w-]{16,32}\.[\w-]{16,}", "SG.{url:22}.{url:43}"),
    Format("mailgun", "MAILGUN_API_KEY", "key-", r"[a-f\d]{32}", "key-{hex:32}"),
    Format(
        "mailchimp", "MAILCHIMP_API_KEY", "[a-f0-9]{8}-us", r"\d{1,2}", "{hex:32}-us14", lead=r"[a-f\d]{24}"
    ),
    Format("brevo", "BREVO_API_KEY", "x(?:key|smtp)sib-", _url_safe(64), "xkeysib-{hex:64}-{b62:16}"),
    Format("resend", "RESEND_API_KEY", r"re_[A-Za-z0-9]{8}_", r"[A-Za-z\d]{24}", "re_{b62:8}_{b62:24}"),
    Format("mailersend", "MAILERSEND_API_KEY", r"mlsn\.", _alnum(30), "mlsn.{hex:64}"),
    Format("facebook", "FACEBOOK_ACCESS_TOKEN", "EAA", _url_safe(48), "EAAG{b62:150}"),
    Format("onesignal", "ONESIGNAL_API_KEY", "os_v2_app_", _alnum(60), "os_v2_app_{lower:103}"),
    Format("thethings", "TTN_API_KEY", r"NNSXS\.", _dotted(80), "NNSXS.{upper:39}.{upper:52}"),
    # Work tools
    Format("notion", "NOTION_TOKEN", "ntn_|secret_", _alnum(40), "ntn_{digit:11}{b62:35}"),
    Format("linear", "LINEAR_API_KEY", "lin_(?:api|oauth)_", _alnum(32), "lin_api_{b62:40}"),
    Format("figma", "FIGMA_TOKEN", "fig[duo]_", _url_safe(32), "figd_{url:40}"),
    Format("hubspot", "HUBSPOT_ACCESS_TOKEN", r"pat-(?:na|eu|ap)\d-", _url_safe(36), "pat-na1-{uuid}"),
    Format("dropbox", "DROPBOX_ACCESS_TOKEN", r"sl\.(?:u\.)?", _url_safe(120), "sl.{url:136}"),
    Format("contentful", "CONTENTFUL_MANAGEMENT_TOKEN", "CFPAT-", _url_safe(40), "CFPAT-{url:43}"),
    Format("typeform", "TYPEFORM_TOKEN", "tfp_", _word(40), "tfp_{b62:44}_{b62:14}"),
    Format("readme", "README_API_KEY", "rdme_", _alnum(70), "rdme_{lower:70}"),
    Format("adobe", "ADOBE_CLIENT_SECRET", "p8e-", _url_safe(32), "p8e-{b62:32}"),
    Format("frameio", "FRAMEIO_TOKEN", "fio-u-", _url_safe(64), "fio-u-{url:64}"),
    Format(
        "salesforce",
        "SALESFORCE_ACCESS_TOKEN",
        "!AQ",
        _dotted(60),
        "00D{b62:12}!AQ{b62:94}",
        lead=r"00D\w{12,15}",
    ),
    Format("clickup", "CLICKUP_API_TOKEN", r"pk_[0-9]{4,12}_", r"[A-Z\d]{32}", "pk_{digit:8}_{upper:32}"),
    Format("amazon", "LWA_CLIENT_SECRET", r"amzn1\.oa2-cs\.v1\.", r"[a-f\d]{64}", "amzn1.oa2-cs.v1.{hex:64}"),
    Format("riot", "RIOT_API_KEY", "RGAPI-", r"[a-f\d-]{36}", "RGAPI-{uuid}"),
    # Shapes that many providers share: DeepSeek, Moonshot, DashScope, SiliconFlow, ElevenLabs and others
    Format("generic:sk", "API_KEY", "sk[-_]", _url_safe(20), "sk-{hex:32}"),
    Format(
        "generic:prefixed",
        "API_KEY",
        "_(?:live|test|prod|secret|sk|pat|key|token|api)_[A-Za-z0-9]{12}",
        _alnum(8),
        "acme_live_{b62:32}",
        lead="(?!pk_|pub|cs_|pi_|test_)[a-z]{2,12}",
    ),
)
