"""Comparing an answer with one that it may have outgrown."""


def assert_subset(expected, actual, where):
    if isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{where}: no {key}"
            assert_subset(value, actual[key], f"{where}.{key}")
    elif isinstance(expected, list):
        assert len(actual) == len(expected), where
        for index, item in enumerate(expected):
            assert_subset(item, actual[index], f"{where}[{index}]")
    else:
        assert actual == expected, where
