import pytest

from derive.judge import steps
from derive.server.checker import Stale, check_text


def test_stale_work_stops_at_the_next_step(tmp_path, monkeypatch):
    judged, judge = [], steps.judge_document

    def counting(*arguments, **options):
        for step in judge(*arguments, **options):
            judged.append(step)
            yield step

    monkeypatch.setattr(steps, "judge_document", counting)
    with pytest.raises(Stale):
        check_text(tmp_path / "a.md", "We have $$1 + 1 = 2$$\n\n" * 9, None, lambda: bool(judged))
    assert len(judged) == 1
