"""Forty requests from courses in machine learning and control, each with a book's answer.

Run it as `python tests/benchmarks/course.py`. It prints each result beside the answer, which was
written down (model-labelled) before the request was first run.
"""
# ruff: noqa: E501

from derive import grad, maximize, minimize, simplify, solve

PD = r"{} \succ 0".format
REQUESTS = [
    (grad, (r"\sum_{i=1}^n (\exp(w^T x_i) - y_i w^T x_i)", "w"), "sum (exp(w'x_i) - y_i) x_i"),
    (grad, (r"\frac12 \|Y - UV^T\|_F^2 + \frac{\lambda}{2} \|U\|_F^2", "U"), "(UV' - Y)V + lambda U"),
    (grad, (r"\frac{u^T v}{\|u\| \|v\|}", "u"), "v/(|u||v|) - (u'v) u/(|u|^3 |v|)"),
    (grad, (r"-\log \sigma(u^T v) - \sum_{k=1}^K \log \sigma(-u_k^T v)", "v"), "-(1 - s(u'v))u + sum s(u_k'v) u_k"),
    (grad, (r"\frac12 \sum_{j=1}^d (\mu_j^2 + s_j^2 - \log s_j^2 - 1)", "s"), "s - 1/s"),
    (grad, (r"\|x - W^T \tanh(W x)\|^2", "W"), "-2 (h r' + ((W r) o (1 - h o h)) x'), r = x - W'h"),
    (grad, (r"\exp(-\frac{\|x - z\|^2}{2 \ell^2})", r"\ell"), "exp(...) |x - z|^2 / l^3"),
    (grad, (r"-\frac12 y^T (K + s I)^{-1} y - \frac12 \log\det(K + s I)", "s", ["K = K^T"]), "y'(K+sI)^-2 y/2 - tr((K+sI)^-1)/2"),
    (grad, (r"\operatorname{tr}((I - K H) P (I - K H)^T + K R K^T)", "K", ["P = P^T", "R = R^T"]), "-2(I - KH)PH' + 2KR"),
    (grad, (r"\tanh(W h + U x + b)", "h"), "diag(1 - tanh^2) W"),
    (grad, (r"\log \sum_{k=1}^K \pi_k \exp(-\frac12 \|x - \mu_k\|^2)", r"\mu_k"), "responsibility (x - mu_k)"),
    (grad, (r"\sum_{i=1}^n \max(0, 1 - y_i (w^T x_i + b))^2", "b"), "-2 sum max(0, ...) y_i"),
    (grad, (r"-\sum_{i=1}^m \log(b_i - a_i^T x)", "x", [], True), "sum a_i a_i'/(b_i - a_i'x)^2"),
    (grad, (r"\begin{bmatrix} \omega \\ -\frac{g}{l} \sin\theta - c \omega \end{bmatrix}", [r"\theta", r"\omega"]), "[0; -g cos/l], [1; -c]"),
    (grad, (r"\|W^T W - I\|_F^2", "W"), "4 W (W'W - I)"),
    (grad, (r"\log |\det W| + \sum_{i=1}^n \log \cosh((W x)_i)", "W"), "W^-T + tanh(Wx) x'"),
    (minimize, (r"u^T R u + (A x + B u)^T P (A x + B u)", "u", [], [PD("R"), PD("P")]), "-(R + B'PB)^-1 B'PA x"),
    (minimize, (r"\operatorname{tr}((I - K H) P (I - K H)^T + K R K^T)", "K", [], [PD("P"), PD("R")]), "P H'(HPH' + R)^-1"),
    (minimize, (r"(x - m)^T P^{-1} (x - m) + (z - H x)^T R^{-1} (z - H x)", "x", [], [PD("P"), PD("R")]), "(P^-1 + H'R^-1 H)^-1 (P^-1 m + H'R^-1 z)"),
    (minimize, (r"\|y - K \alpha\|^2 + \lambda \alpha^T K \alpha", r"\alpha", [], [PD("K"), r"\lambda > 0"]), "(K + lambda I)^-1 y"),
    (maximize, (r"\sum_{i=1}^n (x_i \log \lambda - \lambda)", r"\lambda"), "mean of x"),
    (maximize, (r"n \log \lambda - \lambda \sum_{i=1}^n x_i", r"\lambda"), "n / sum x"),
    (maximize, (r"(h + a - 1) \log \theta + (t + b - 1) \log(1 - \theta)", r"\theta"), "(h+a-1)/(h+t+a+b-2)"),
    (minimize, (r"(1 - \epsilon) e^{-\alpha} + \epsilon e^{\alpha}", r"\alpha", [], [r"0 < \epsilon < 1"]), "log((1-eps)/eps)/2"),
    (maximize, (r"\sum_{i=1}^n p_i q_i - \tau \sum_{i=1}^n p_i \log p_i", "p", [r"\sum_{i=1}^n p_i = 1"], [r"\tau > 0"]), "softmax(q/tau)"),
    (maximize, (r"g^T d", "d", [r"\frac12 d^T F d = \delta"], [PD("F"), r"\delta > 0"]), "sqrt(2 delta/(g'F^-1 g)) F^-1 g"),
    (minimize, (r"\frac12 (x - t g)^T A (x - t g) - b^T (x - t g)", "t", [], [PD("A")]), "g'(Ax - b)/(g'Ag)"),
    (minimize, (r"\frac12 \|w - v\|^2", "w", [r"y w^T x \ge 1"]), "v + max(0, 1 - y v'x)/(y^2 |x|^2) y x"),
    (minimize, (r"u^T R u", "u", ["G u = r"], [PD("R"), "$G$ has full row rank"]), "R^-1 G'(G R^-1 G')^-1 r"),
    (minimize, (r"\|Y - A X\|_F^2", "A"), "Y X'(XX')^-1"),
    (minimize, (r"\|B - C\|_F^2", "B", ["B s = y"]), "C + (y - Cs)s'/(s's)"),
    (maximize, (r"\frac{(w^T m)^2}{w^T S w}", "w", [], [PD("S")]), "a multiple of S^-1 m"),
    (minimize, (r"\|X w + b \mathbf{1} - y\|^2", ["w", "b"]), "centred least squares"),
    (minimize, (r"w^2 s + (1 - w)^2 t", "w", [], ["s > 0", "t > 0"]), "t/(s + t)"),
    (solve, (r"V = R + \gamma P V", "V"), "(I - gamma P)^-1 R"),
    (solve, (r"P = A P A^T + Q", "P"), "vec P = (I - A x A)^-1 vec Q"),
    (solve, (r"2 a p - \frac{b^2}{r} p^2 + q = 0", "p", ["p > 0", "q > 0", "r > 0", "b > 0"]), "r(a + sqrt(a^2 + b^2 q/r))/b^2"),
    (solve, (["y = G u", "u = K (r - y)"], ["y", "u"]), "(I + GK)^-1 G K r, (I + KG)^-1 K r"),
    (simplify, (r"(I - K H) P (I - K H)^T + K R K^T", ["K = P H^T (H P H^T + R)^{-1}", PD("P"), PD("R")]), "(I - KH)P"),
    (simplify, (r"C T (s I - T^{-1} A T)^{-1} T^{-1} B",), "C (sI - A)^-1 B"),
]  # fmt: skip


def main():
    for number, (write, arguments, answer) in enumerate(REQUESTS, 1):
        hessian = {"hessian": True} if arguments[-1] is True else {}
        try:
            derivation = write(*arguments[: len(arguments) - len(hessian)], **hessian)
            found = derivation.result_latex
            unproved = {str(s.verdict) for s in derivation.steps} - {"proved", "assumed"}
            is_open = write in (minimize, maximize) and "a global" not in " ".join(
                derivation.text().split()
            )
            notes = [*unproved, *["not shown to be global"] * is_open]
        except ValueError as error:
            found, notes = "refused", [str(error)]
        print(
            f"{number:2} {write.__name__} {arguments[0]}\n   book: {answer}\n   ours: {found}",
            *notes,
        )


if __name__ == "__main__":
    main()
