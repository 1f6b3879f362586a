from forecast_ledger.ledger.memo import BUDGET_BYTES, Memo

PART = BUDGET_BYTES // 200


def computed_in_a_read(memo, parts):
    computed = []
    for name in range(parts):
        memo.get(name, 1, lambda: computed.append(1), size=lambda _: PART)
    return len(computed)


def test_a_read_just_over_the_budget_finds_most_of_its_parts():
    memo = Memo()
    assert computed_in_a_read(memo, 210) == 210
    assert 0 < computed_in_a_read(memo, 210) < 105
    assert memo.nbytes <= BUDGET_BYTES


def test_the_budget_grows_with_the_study():
    memo = Memo(lambda: 4 * BUDGET_BYTES)
    computed_in_a_read(memo, 390)
    assert computed_in_a_read(memo, 390) == 0
    computed_in_a_read(memo, 900)
    assert memo.nbytes <= 2 * BUDGET_BYTES


def test_a_value_too_large_to_keep_displaces_nothing():
    memo = Memo()
    computed_in_a_read(memo, 10)
    assert memo.get("huge", 1, lambda: 7, size=lambda _: BUDGET_BYTES) == 7
    assert computed_in_a_read(memo, 10) == 0


def test_long_names_count_towards_the_budget():
    memo, long = Memo(), "x" * 2**20
    for number in range(400):
        memo.get(("board", (("tag", long, number),)), 1, list, size=len)
    assert BUDGET_BYTES / 2 < memo.nbytes <= BUDGET_BYTES
