import html
import json
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest

import derive
from derive.batch import check_project
from derive.read.project import Project
from derive.report.html import page

RIDGE = Path(__file__).with_name("ridge.md")
CHROMIUM = shutil.which("chromium")

EVIL = "<script>alert(1)</script><img src=x onerror=alert(1)>"
HOSTILE = "\n\n".join(
    [
        f"# {EVIL}",
        f"{EVIL} `{EVIL}` [a](javascript:alert(1)) ![b](http://example.invalid/p.png)",
        "&#xe000;99&#xe001;",
        rf"$$a = \text{{{EVIL}}} + \operatorname{{<b>}} + \text{{&lt;script&gt;}}$$",
        r'$$a = \href{javascript:alert(1)}{b} + \style{color:red}{c} + \color{"onclick="x}{d}$$',
        r'$$a = \hspace{1em" onclick="x} \text{' + "\ue0000}$$",
        rf"$$a = \norm[{EVIL}]{{x}}$$",
        f"<!-- derive: assume $a$ is {EVIL} -->",
        f'```"><script>\n{EVIL}\n```',
    ]
)


def report(path):
    outcome = check_project(Project([path]), keep_documents=True)
    return outcome, page.render(outcome)


class Elements(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def assert_inert(text):
    for tag, attributes in Elements(text).found:
        assert tag not in ("script", "img", "link", "iframe")
        assert not [name for name in attributes if name.startswith(("on", "src", "style"))]
        assert attributes.get("href", "#").startswith("#")


@pytest.mark.parametrize("suffix", [".md", ".tex", ".txt"])
def test_a_document_s_text_stays_text(tmp_path, suffix):
    path = tmp_path / f"<img src=x>{suffix}"
    path.write_text(HOSTILE, encoding="utf-8")
    _, text = report(path)
    assert "&lt;script&gt;" in text
    assert_inert(text)
    assert_inert(derive.check(path)._repr_html_())


@pytest.mark.parametrize("suffix", [".md", ".tex"])
def test_each_step_is_marked_once_in_the_typeset_text(tmp_path, suffix):
    outcome, text = report(Path(shutil.copy(RIDGE, tmp_path / f"a{suffix}")))
    marks = [each["class"] for _, each in Elements(text).found if "mark" in each.get("class", "")]
    assert marks == [f"mark {step.verdict}" for step in outcome.steps]
    assert text.count("</mo><mtext><button") == len(marks)
    assert "effective number of parameters" in text
    assert "$" not in text


BROWSE = """
const page = frame.contentDocument, one = (selector) => page.querySelector(selector);
const shown = (selector) => [...page.querySelectorAll(selector)].filter((e) => e.checkVisibility());
const seen = {marks: shown('.mark').length, open: shown('aside').length};
seen.signs = Object.fromEntries(shown('.mark').map((mark) => [mark.title, mark.textContent]));
seen.raised = one('main msup > :last-child').getBoundingClientRect().bottom
    < one('main msup > :first-child').getBoundingClientRect().bottom;
seen.fits = page.documentElement.scrollWidth <= frame.clientWidth;
one('.mark.refuted').click();
seen.evidence = shown('aside').map((aside) => aside.innerText);
one('#only-refuted').parentElement.click();
seen.filtered = shown('.mark').map((mark) => mark.title);
seen.text = one('main').innerText;
one('#only-all').parentElement.click();
seen.restored = shown('.mark').length;
seen.fetched = frame.contentWindow.performance.getEntriesByType('resource').length;
document.body.textContent = JSON.stringify(seen);
"""


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_in_a_browser(tmp_path):
    outcome, text = report(RIDGE)
    (tmp_path / "report.html").write_text(text, encoding="utf-8")
    # The report may run no script, so a page around it does the clicking.
    driver = tmp_path / "driver.html"
    driver.write_text(
        f'<iframe id=frame src=report.html width=1200 height=800 onload="{html.escape(BROWSE)}">'
    )
    flags = "--headless --no-sandbox --disable-gpu --allow-file-access-from-files --dump-dom"
    offline = ["--disable-background-networking", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = [CHROMIUM, *flags.split(), *offline, f"--user-data-dir={tmp_path}/profile"]
    done = subprocess.run([*command, driver.as_uri()], capture_output=True, text=True, timeout=120)
    seen = json.loads(html.unescape(re.search("<body>(.*)</body>", done.stdout)[1]))

    assert seen["marks"] == seen["restored"] == len(outcome.steps)
    assert len(set(seen["signs"].values())) == len(outcome.summary) > 2
    assert (seen["open"], seen["fetched"], seen["raised"], seen["fits"]) == (0, 0, True, True)
    (evidence,) = seen["evidence"]
    assert "counterexample" in evidence
    assert seen["filtered"] == ["refuted"]
    assert "Ridge regression" in seen["text"]
    assert "effective number" not in seen["text"]
