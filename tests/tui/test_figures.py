import pytest

from agent.text.money import dollars, places_for


@pytest.mark.parametrize(
    ("costs", "column"),
    [
        ([0.0021, 0.31, 0, None], ["$0.0021", "$0.3100", "$0.0000", "unknown"]),
        ([0.046, 1.5], ["$0.046", "$1.500"]),
        ([0.0001, 1234.5], ["<$0.01", "$1,234.50"]),
        ([0.00001], ["<$0.0001"]),
    ],
)
def test_the_costs_of_a_column_have_the_same_places(costs, column):
    assert [dollars(cost, places_for(costs)) for cost in costs] == column
