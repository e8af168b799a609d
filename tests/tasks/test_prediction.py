import io

from hypothesis import given
from hypothesis import strategies as st

from tests.helpers import make_prediction


def test_segments_are_one_based_and_inclusive():
    assert make_prediction({"ss3": "CHHHEE"}).segments("ss3") == [
        ("C", 1, 1),
        ("H", 2, 4),
        ("E", 5, 6),
    ]


@given(st.text("HEC", min_size=1))
def test_segments_rebuild_the_labels(labels):
    segments = make_prediction({"ss3": labels}).segments("ss3")
    assert "".join(label * (end - start + 1) for label, start, end in segments) == labels


def test_long_runs_of_x_are_in_no_segment():
    prediction = make_prediction({"ss3": "H" * 16}, sequence="MXK" + "X" * 10 + "AAA")
    assert prediction.unknown_runs == [(4, 13)]
    assert prediction.segments("ss3") == [("H", 1, 3), ("H", 14, 16)]


def test_dataframe():
    frame = make_prediction({"ss3": "HEC"}, sequence="MKT").to_dataframe()
    assert frame.loc[2].to_dict() == {"residue": "K", "ss3": "E", "ss3_confidence": 0.75}


def test_the_plot_has_a_track_a_task_and_a_literal_title():
    figure = make_prediction({"ss3": "HHC", "coiled_coil": "ab."}, name=r"$\bad$").plot()
    figure.savefig(io.BytesIO())
    legends = [[text.get_text() for text in axis.get_legend().texts] for axis in figure.axes]
    assert legends == [["helix", "coil"], ["coiled coil", "none"]]
