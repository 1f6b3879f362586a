import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from forecast_ledger.records.times import NEVER
from forecast_ledger.scoring.base_rates import Observations, base_rates, class_counts

times, groups = st.integers(-3, 12), st.integers(0, 1)
observation = st.tuples(groups, st.integers(0, 2), times, st.none() | st.integers(1, 6))


@given(
    st.lists(observation, max_size=30),
    st.lists(st.tuples(groups, times), min_size=1, max_size=20),
    st.none() | st.integers(1, 5),
)
def test_rates_count_just_the_outcomes_standing_before_each_origin(seen, wanted, window):
    seen = [
        (group, kind, start, start + life if life else NEVER) for group, kind, start, life in seen
    ]
    columns = np.array(seen, np.int64).reshape(-1, 4).T
    of_origins, origins = np.array(wanted).T
    counts = class_counts(
        Observations(*columns), groups=of_origins, origins=origins, classes=3, window=window
    )

    for (group, origin), rate in zip(wanted, base_rates(counts), strict=True):
        standing = sorted(
            (at, kind) for g, kind, at, end in seen if g == group and at < origin <= end
        )
        latest = standing[-(window or 0) :]
        counted = [kind for at, kind in standing if at >= latest[0][0]]
        assert rate == approx([(counted.count(kind) + 1) / (len(counted) + 3) for kind in range(3)])
