"""What the tests of public IDs share."""

import pytest
from cluster import Session

SECRET = bytes(range(32))
KEY_TABLE = "ksid_secrets.public_id_key"

# From the openssl command, for SECRET: a prefix, an ID, its type and its public ID.
KNOWN = [
    (
        "user",
        "01563e3a-b5d3-d676-4c61-efb99302bd5b",
        "uuid",
        "user_7ecz1ed7jzbhm4xw5pg0w0yd9b48mdtc",
    ),
    ("org", "017f22e2-79b0-7cc3-98c4-dc0c0c07398f", "uuid", "org_21wy5d0cmm9ak86s48vqpcdmg5w12727"),
    ("post", "1050118621198921728", "bigint", "post_2qkefdx8gjzkzy8bgqptr6yjv89e68h5"),
]


def has_openssl(db: Session) -> bool:
    return bool(db.value("SELECT current_setting('ssl_library') = 'OpenSSL'"))


def need_openssl(db: Session) -> None:
    if not has_openssl(db):
        pytest.skip("this server was built without OpenSSL, which public IDs need")


def create_key(db: Session, secret: bytes = SECRET) -> None:
    need_openssl(db)
    db.rows("SELECT ksid_create_public_id_key(%s)", secret)


def assert_known_answers(db: Session) -> None:
    for prefix, id, type, public_id in KNOWN:
        assert db.value(f"SELECT ksid_public_id(%s, %s::{type})", prefix, id) == public_id
