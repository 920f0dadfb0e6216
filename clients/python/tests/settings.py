import os

SECRET_KEY = "test"
ROOT_URLCONF = "blog.urls"
STATIC_URL = "/static/"
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
CONTRIB = ["admin", "auth", "contenttypes", "sessions", "messages", "postgres"]
INSTALLED_APPS = [
    *(f"django.contrib.{name}" for name in CONTRIB),
    "rest_framework",
    os.environ.get("APP", "blog"),
    "ksid.django",
]
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.postgresql",
        "NAME": os.environ.get("NAME", "postgres"),
    }
}
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
if "APP" in os.environ:
    ROOT_URLCONF = "django.contrib.auth.urls"
