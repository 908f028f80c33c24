"""Settings, all driven by the environment. docs/configuration.md describes each variable."""

import os
import re
from email.utils import getaddresses

import environ
from corsheaders.defaults import default_headers
from django.core.exceptions import ImproperlyConfigured

from thumbs.values.weights import parse_reactions
from thumbsite import redis_settings
from thumbsite.db import url as database_url
from thumbsite.dev.home import environment

env = environ.Env()
env.escape_proxy = True  # Or a secret that starts with $ would name another variable.
env.ENVIRON = {name: text.replace("$", r"\$") for name, text in environment().items()}

DEBUG = env.bool("DEBUG", default=False)
SECRET_KEY = env.str("SECRET_KEY", default="")
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", str.strip, default=["localhost", "127.0.0.1", "[::1]"])

INSTALLED_APPS = [
    "thumbsite",
    "blogs",
    "users",
    "thumbs",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "corsheaders",
    "django_celery_beat",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
]

# API calls without a session cookie skip this list: see thumbsite.handlers.
MIDDLEWARE = [
    "thumbsite.health.probes",
    "django.middleware.security.SecurityMiddleware",
    "corsheaders.middleware.CorsMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "thumbsite.resending.once",  # Above all that set cookies.
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "blogs.pages.errors.ErrorPages",
]

ROOT_URLCONF = "thumbsite.urls"
ASGI_APPLICATION = "thumbsite.asgi.application"
WSGI_APPLICATION = "thumbsite.wsgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

_prefix = f"/{env.str('FORCE_SCRIPT_NAME', default='').strip('/')}".rstrip("/")
if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", _prefix, re.ASCII):
    raise ImproperlyConfigured("FORCE_SCRIPT_NAME must be a path, such as /likes.")
if _prefix:
    FORCE_SCRIPT_NAME = _prefix
    # Another Django site on this host would send cookies of the usual names here too.
    SESSION_COOKIE_NAME, CSRF_COOKIE_NAME = "thumbsite_session", "thumbsite_csrf"
    LANGUAGE_COOKIE_NAME = "thumbsite_language"
    SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = LANGUAGE_COOKIE_PATH = f"{_prefix}/"
    MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

STATIC_URL = f"{_prefix}/static/"
WHITENOISE_USE_FINDERS = True  # No collectstatic step.

# The database

DATABASE_TIMEOUT = env.int("DATABASE_TIMEOUT", default=0)  # 0: see thumbsite.db.timeouts.
# The default addresses lead nowhere, so that a system MySQL or Redis is never used by accident.
_database = env.db_url(
    "DATABASE_URL",
    default="mysql://localhost/thumbsite?unix_socket=/DATABASE_URL-is-not-set",
)
DATABASES = {"default": database_url.settings_of(_database, timeout=DATABASE_TIMEOUT or 3600)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Redis

REDIS_URL = env.str("REDIS_URL", default="unix:///REDIS_URL-is-not-set")
_redis = redis_settings.from_url(REDIS_URL)
CACHES = {
    "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"},
    "thumbs": _redis.cache,
}

# Celery

CELERY_BROKER_URL = env.str("CELERY_BROKER_URL", default="") or _redis.broker_url
CELERY_BROKER_USE_SSL = redis_settings.broker_tls(CELERY_BROKER_URL)
CELERY_BROKER_CONNECTION_TIMEOUT = _BROKER_TIMEOUT = 3
CELERY_BROKER_TRANSPORT_OPTIONS = {
    "max_retries": 0,  # For senders. The next message is never far off.
    # Redis
    "socket_connect_timeout": _BROKER_TIMEOUT,
    "socket_timeout": _BROKER_TIMEOUT,
    "socket_keepalive": True,
    "ack_emulation": False,  # So that taking a message writes nothing to a full Redis.
    # RabbitMQ
    "read_timeout": _BROKER_TIMEOUT,
    "write_timeout": _BROKER_TIMEOUT,
    # Sentinel
    **(_redis.broker_options if _redis.broker_url == CELERY_BROKER_URL else {}),
}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CHANNEL_ERROR_RETRY = True  # A full or read-only Redis would end the worker.
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0}  # For a stale socket.
CELERY_TASK_IGNORE_RESULT = True
CELERY_RESULT_EXPIRES = None
# A worker consumes all three. Beat sends nothing to the last two while a message waits there.
CELERY_TASK_QUEUES = {
    name: {"exchange": name, "routing_key": name}
    for name in ("celery", "thumbs.sync", "thumbs.compensate")
}
CELERY_TASK_ROUTES = {
    "thumbs.tasks.sync*": {"queue": "thumbs.sync"},
    "thumbs.tasks.compensate": {"queue": "thumbs.compensate"},
}
CELERY_BEAT_SCHEDULER = "thumbsite.beat:Scheduler"
CELERY_WORKER_CONSUMER = "thumbsite.worker:Consumer"
# A compensation and a delivery can take a slot each, and the sync must still find one.
CELERY_WORKER_CONCURRENCY = max(os.cpu_count() or 1, 3)
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_CANCEL_LONG_RUNNING_TASKS_ON_CONNECTION_LOSS = True  # Only silences a warning.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False  # It needs Redis's channels.
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

# Time and language

TIME_ZONE = CELERY_TIMEZONE = env.str("TIME_ZONE", default="UTC")
LANGUAGE_CODE = env.str("LANGUAGE_CODE", default="en")
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]

# Accounts

AUTH_USER_MODEL = "users.User"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
LOGIN_URL = f"{_prefix}/sign-in"
TOKEN_DAYS = env.int("TOKEN_DAYS", default=30)
OPEN_REGISTRATION = env.bool("OPEN_REGISTRATION", default=True)
BLOG_SITE = env.bool("BLOG_SITE", default=True)
BLOG_REACTIONS = env.list("BLOG_REACTIONS", str.strip, ["like", "love", "laugh", "insightful"])
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = f"{_prefix}/" if BLOG_SITE else f"{_prefix}/admin/"
JWT_SECRET = env.str("JWT_SECRET", default="")
JWT_AUDIENCE = env.str("JWT_AUDIENCE", default="thumbsite")

# HTTP

DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
CSRF_TRUSTED_ORIGINS = env.list("CSRF_TRUSTED_ORIGINS", str.strip, default=[])
CORS_ALLOWED_ORIGINS = env.list("CORS_ALLOWED_ORIGINS", str.strip, default=[])
CORS_ALLOW_HEADERS = (*default_headers, "thumbs-user")
CORS_EXPOSE_HEADERS = ["Retry-After", "X-Request-ID"]
CORS_URLS_REGEX = r"^/api/"
SESSION_ENGINE = "users.sessions"
SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = env.bool("HTTPS", default=False)
if env.int("THUMBS_NUM_PROXIES", default=0):
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
METRICS_TOKEN = env.str("METRICS_TOKEN", default="")

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "users.authentication.BearerAuthentication",
        "users.authentication.SessionAuthentication",
    ],
    "EXCEPTION_HANDLER": "thumbs.api.problems.exception_handler",
    "DEFAULT_SCHEMA_CLASS": "users.api.schema.Schema",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Thumbsite",
    "DESCRIPTION": "A like service that never counts a like twice and loses none to a crash.",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",  # The first with webhooks.
    "POSTPROCESSING_HOOKS": [
        "drf_spectacular.hooks.postprocess_schema_enums",
        "thumbs.api.schema.name_parameter_enums",
        "thumbs.api.schema.list_ids",
        "thumbs.api.schema.add_problems",
        "thumbs.api.schema.add_webhook",
    ],
    "SERVERS": [{"url": _prefix or "/"}],
    "SCHEMA_PATH_PREFIX": "/api/v1",
    "COMPONENT_SPLIT_REQUEST": True,
    "SERVE_INCLUDE_SCHEMA": False,
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
}

# Thumbs. Their defaults are in thumbs.conf.

globals().update(
    (name, env(name, cast=cast))
    for name, cast in {
        "THUMBS_ACCEPT_LOSS": bool,
        "THUMBS_CACHE": lambda alias: None if alias.lower() == "none" else alias,
        "THUMBS_USER_RATE": str,
        "THUMBS_IP_RATE": str,
        "THUMBS_GUEST_RATE": str,
        "THUMBS_NUM_PROXIES": int,
        "THUMBS_MAX_BACKLOG": int,
        "THUMBS_MAX_STREAMS": int,
        "THUMBS_MAX_STREAMS_PER_ADDRESS": int,
        "THUMBS_EXTERNAL_TYPES": [str.strip],
        "THUMBS_PUBLIC_TYPES": [str.strip],
        "THUMBS_LISTED_TYPES": [str.strip],
        "THUMBS_NO_SELF_TYPES": [str.strip],
        "THUMBS_GUEST_TYPES": [str.strip],
        "THUMBS_REACTIONS": parse_reactions,
        "THUMBS_VIEW_TYPES": [str.strip],
        "THUMBS_WEBHOOK_URL": str,
        "THUMBS_WEBHOOK_SECRET": str,
        "THUMBS_STREAM_URL": str,
        "THUMBS_STREAM_LENGTH": int,
    }.items()
    if name in env
)
THUMBS_LIVE_TESTS = True  # They start a Redis of their own, and empty it between tests.
THUMBS_SHARDS = env.int("THUMBS_SHARDS", default=_redis.shards)
THUMBS_MIN_REPLICAS = env.int("THUMBS_MIN_REPLICAS", default=_redis.min_replicas)
LOGIN_RATE = env.str("LOGIN_RATE", default="30/min")

# Logs and mail

LOG_FORMAT = env.str("LOG_FORMAT", default="text")
_formatters = {
    "text": {"format": "%(asctime)s %(levelname)s %(name)s %(message)s"},
    "json": {"()": "thumbsite.logs.JsonFormatter"},
}
if LOG_FORMAT not in _formatters:
    raise ImproperlyConfigured(f"LOG_FORMAT is {LOG_FORMAT!r}, not text or json.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {LOG_FORMAT: _formatters[LOG_FORMAT]},
    "filters": {
        "no_503": {  # Their causes are logged, at a bounded rate.
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: getattr(record, "status_code", None) != 503,
        },
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": LOG_FORMAT}},
    "root": {"handlers": ["console"], "level": env.str("LOG_LEVEL", default="INFO").upper()},
    "loggers": {
        "django": {"handlers": []},
        "django.request": {"level": "ERROR", "filters": ["no_503"]},
        "httpx": {"level": "WARNING"},  # It would log the webhook's URL, which may hold a secret.
        "_granian": {"handlers": [], "propagate": True},
    },
}

ADMINS = getaddresses(env.list("ADMINS", default=[]))
# A comma inside a URL, as between its recipients, is not followed by a scheme.
THUMBS_ALERT_URLS = re.sub(r",\s*(?=\w+://)", " ", env.str("ALERT_URLS", default="")).split()
SERVER_EMAIL = DEFAULT_FROM_EMAIL = env.str("SERVER_EMAIL", default="thumbsite@localhost")
EMAIL_SUBJECT_PREFIX = "[Thumbsite] "
EMAIL_TIMEOUT = env.int("EMAIL_TIMEOUT", default=5)
globals().update(env.email_url("EMAIL_URL", default="consolemail://"))
