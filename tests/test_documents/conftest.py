import pytest

from derive.read.document import (
    Assume,
    Begin,
    End,
    Formula,
    Heading,
    Ignore,
    Prose,
    Skip,
    Unreadable,
)
from derive.read.files import read_file, read_text


def sketch(items):
    """Items on one line: ⟨inline⟩, ⟦display⟧, ¶ between paragraphs and ‹structure›."""
    pieces = []
    for item in items:
        match item:
            case Prose(text):
                pieces.append(text.replace("\n\n", "¶"))
            case Formula(_, tokens, display):
                latex = "".join(token.text for token in tokens)
                pieces.append(f"⟦{latex}⟧" if display else f"⟨{latex}⟩")
            case Heading(level, title):
                pieces.append(f"‹h{level} {title}›")
            case Begin(kind):
                pieces.append(f"‹{kind}›")
            case End():
                pieces.append("‹end›")
            case Skip():
                pieces.append("‹skip›")
            case Ignore(span, alone):
                line = span.source.locate(span.start)[0]
                pieces.append(f"‹ignore {'after' if alone else 'on'} {line}›")
            case Assume(inside):
                pieces.append(f"‹assume {sketch(inside)}›")
            case Unreadable(_, reason):
                pieces.append(f"‹unreadable: {reason}›")
    return "".join(pieces).strip("¶ ")


@pytest.fixture
def read():
    return lambda text, suffix=".md": sketch(read_text(text, "doc" + suffix, suffix))


@pytest.fixture
def sketched():
    return sketch


@pytest.fixture
def tree(tmp_path, monkeypatch):
    """Writes files into the current folder, and gives a function that reads one of them."""
    monkeypatch.chdir(tmp_path)

    def write(files):
        for name, content in files.items():
            path = tmp_path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return lambda name: sketch(read_file((tmp_path / name).relative_to(tmp_path)))

    return write
