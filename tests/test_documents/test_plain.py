import pytest


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("设A^T=A ，则x^TAy=y^TAx。", "设⟨A^T=A⟩ ，则⟨x^TAy=y^TAx⟩。"),
        ("因为\nA^2 = A\n所以", "因为¶⟦A^2=A⟧¶所以"),
        ("3、投影P", "‹h1 3、›投影⟨P⟩"),
        ("2. 投影", "‹h1 2.› 投影"),
        ("2.5 x = y", "⟦2.5x=y⟧"),
        (r"记S_{类内}=a\text{其中}b 为", r"记⟨S_{类内}=a\text{其中}b⟩ 为"),
        ("矩阵（A 可逆）,故(A+B)^T=C.", "矩阵（⟨A⟩ 可逆）,故⟨(A+B)^T=C⟩."),
        ("矩阵(记为B)满足", "矩阵(记为⟨B⟩)满足"),
        ("(A+B)(A-B 等", "⟨(A+B)(A-B⟩ 等"),
        ("设 $a$ 与 b", "设 ⟨a⟩ 与 ⟨b⟩"),
        (
            "Let A be a square matrix with rank(A) = n.",
            "Let ⟨A⟩ be a square matrix with ⟨rank(A)=n⟩.",
        ),
        ("This is (as we said) well-known.", "This is (as we said) well-known."),
        ("abc = cab", "⟦abc=cab⟧"),
        ("A=\\begin{bmatrix}\n1\n\\end{bmatrix}\nB", r"⟦A=\begin{bmatrix}1\end{bmatrix}⟧¶⟦B⟧"),
        ("% derive: skip\na=b", "‹skip›⟦a=b⟧"),
        ("见 https://example.org/a?b=c 一文", "见 https://example.org/a?b=c 一文"),
        ("=====\n---", "=====¶---"),
    ],
)
def test_items(read, text, items):
    assert read(text, ".txt") == items
