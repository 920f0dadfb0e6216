from datetime import datetime, timezone
from uuid import UUID

ID = "01ARZ3NDEKTSV4RRFFQ69G5FAV"
AS_UUID = UUID("01563e3a-b5d3-d676-4c61-efb99302bd5b")
TIME = datetime(2016, 7, 30, 23, 54, 10, 259000, timezone.utc)
SPELLINGS = [ID, ID.lower(), str(AS_UUID), AS_UUID.hex, AS_UUID]
JUNK = ["junk", "42", ID[:-1], "8" + ID[1:], ID[:-1] + "U"]

CREATE_KEY = f"SELECT ksid_create_public_id_key('\\x{bytes(range(32)).hex()}')"
PUBLIC_ID = "user_7ecz1ed7jzbhm4xw5pg0w0yd9b48mdtc"
