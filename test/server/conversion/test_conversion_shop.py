import pytest
from conversion import assert_same, convert, dump_without_types
from shop import CASES, KEY, USERS, assert_agrees_with_ledgers, create_shop


@pytest.mark.parametrize("online", [False, True])
@pytest.mark.parametrize("name", CASES)
def test_only_the_types_change(server, dbname, db, name, online):
    case = CASES[name]
    create_shop(server, db, case, 200)
    before = dump_without_types(server, dbname)
    with server.connect(dbname, "shop_owner") as owner:
        convert(owner, USERS, KEY, target=case.target, time_column=case.time_column, online=online)
    assert_same(dump_without_types(server, dbname), before)
    assert_agrees_with_ledgers(db, case.same_id)
