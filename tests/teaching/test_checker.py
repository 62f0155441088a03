import numpy as np
import pytest

from gpkit.teaching.exercises.checker import Exercise

DOUBLE = Exercise(right=lambda x: 2 * x, probe=lambda f: f(np.arange(3.0)), lesson="Good.", hint="Double it.")


@pytest.mark.parametrize("answer", [..., lambda x: ..., lambda x: x * ..., lambda x: (..., x)])
def test_a_blank_is_not_a_mistake(answer):
    assert DOUBLE.check(answer).status == "open"


@pytest.mark.parametrize(
    ("answer", "said"),
    [
        (lambda x: None, "Is a return missing?"),
        (lambda x: 2 * x[:, None], "shape (3, 1), but it should have shape (3,)"),
        (lambda x: x / 0, "NaN or infinity"),
        (lambda x: x.nothing, "raised AttributeError"),
        (lambda x: ["0", "2", "4"], "Expected numbers"),
        (lambda x: 3 * x, "Double it."),
    ],
)
def test_a_wrong_answer_is_described(answer, said):
    verdict = DOUBLE.check(answer)
    assert verdict.status == "wrong"
    assert said in verdict.message


def test_the_learners_text_stays_text():
    assert "<b>bold" not in DOUBLE.check(lambda x: float("<b>bold"))._repr_html_()
