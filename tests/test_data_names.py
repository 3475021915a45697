"""What printouts call data that has several names."""

import rlearn as rl


def test_the_name_in_the_call_wins(capsys):
    code = """
first = rl.data("mtcars")
second = first
print(rl.t_test(second["mpg"]))
print(rl.lm("mpg ~ wt", data=second))
print(rl.lm("mpg ~ hp", data=first))
"""
    exec(code, {"rl": rl})
    printed = capsys.readouterr().out
    assert "data:  second$mpg" in printed
    assert "mpg ~ wt, data = second" in printed
    assert "mpg ~ hp, data = first" in printed
