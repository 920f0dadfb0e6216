from datetime import datetime, timedelta, timezone

import ksid
import pytest
from samples import AS_UUID, ID, JUNK, SPELLINGS, TIME


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings(spelling):
    assert ksid.parse(spelling) == ID
    assert ksid.to_uuid(spelling) == AS_UUID
    assert ksid.timestamp(spelling) == TIME


@pytest.mark.parametrize("junk", [*JUNK, None, 42, ID.encode()])
def test_junk(junk):
    with pytest.raises(ValueError, match="not a valid ULID"):
        ksid.parse(junk)


def test_reads_what_the_server_reads(database):
    texts = [
        seed[:at] + extra + seed[at + cut :]
        for seed in (ID, str(AS_UUID), AS_UUID.hex, f"{{{AS_UUID}}}")
        for at in range(len(seed) + 1)
        for extra in ["", *"-{} \n\v\xa0_78gILOUzſ\N{KELVIN SIGN}٣"]
        for cut in (0, 1)
    ]
    array = ",".join(f"'{text}'" for text in texts)
    expected = database.sql(f"SELECT ulid_or_null(unnest(ARRAY[{array}]))")
    assert [ksid.parse_or_none(text) or "" for text in texts] == expected


def test_generate_at():
    ids = {ksid.generate_at(TIME + timedelta(microseconds=999)) for _ in range(100)}
    assert len(ids) == 100
    assert set(map(ksid.timestamp, ids)) == {TIME}
    with pytest.raises(ValueError, match="before 1970"):
        ksid.generate_at(datetime(1969, 12, 31, tzinfo=timezone.utc))
