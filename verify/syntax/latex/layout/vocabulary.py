"""The commands and words that are read, each with its standard spelling."""

from __future__ import annotations

from verify.syntax.typed.functions import ALIASES, FUNCTIONS


def _table(spellings: dict[str, str]) -> dict[str, str]:
    return {spelling: text for text, own in spellings.items() for spelling in own.split()}


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


GREEK = _words(
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma tau upsilon phi "
    "chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell"
)
SIGNS = _table(
    {
        "<=": r"\le \leq \leqslant \leqq <= ≤ ⩽",
        ">=": r"\ge \geq \geqslant \geqq >= ≥ ⩾",
        "<": r"< \lt",
        ">": r"> \gt",
        "=": "= ==",
        "!=": r"\ne \neq ≠",
        ":=": r":= \coloneqq \coloneq \triangleq ≔",
        "-": "- − –",
        "*": r"\cdot * \ast · ⋅",
        "times": r"\times ×",
        "/": r"/ \div ÷",
        "mod": r"\bmod \mod",
        "|": r"| \vert",
        "‖": r"\| \Vert \parallel ‖ ∥",
        "mid": r"\mid ∣",
        "in": r"\in ∈",
        "notin": r"\notin ∉",
        "to": r"\to \rightarrow \longrightarrow →",
        "down": r"\downarrow \searrow",
        "up": r"\uparrow \nearrow",
        "...": r"\dots \ldots \cdots \dotsb \dotsc \dotsm ... … ⋯",
        "and": r"\land",
        "or": r"\lor",
        "wedge": r"\wedge ∧",
        "vee": r"\vee ∨",
        "not": r"\neg \lnot ¬",
        "implies": r"\implies \Rightarrow \Longrightarrow ⇒ ⟹",
        "iff": r"\iff \Leftrightarrow \Longleftrightarrow ⇔ ⟺",
        "for": r"\forall ∀",
        "sim": r"\sim ∼",
        "perp": r"\perp \Perp \indep ⊥ ⫫",
        "top": r"\top \intercal",
        "minus": r"\setminus \backslash",
        "break": r"\\ \cr",
        ":": r": \colon",
        "subset": r"\subset \subseteq ⊂ ⊆",
        "mapsto": r"\mapsto \longmapsto ↦",
        "leadsto": r"\rightsquigarrow \leadsto",
        **{sign: sign for sign in "+,;!.&"},
        **{name: f"\\{name}" for name in ("circ", "otimes", "cap", "cup", "ll", "complement")},
        **{name: f"\\{name}" for name in ("over", "choose", "partial", "star", "prime")},
    }
)
RELATIONS = ("<", "<=", "=", "!=", ">=", ">")
# Signs that make a row a statement, and not a number.
STATING = (*RELATIONS, "in", "notin", "perp", "ll", "to", "sim", "and", "or", "not", "implies", "iff")
OPENING = _table(
    {"(": "(", "[": r"[ \lbrack", "{": r"\{ \lbrace", "⌊": r"\lfloor ⌊", "⌈": r"\lceil ⌈"}
    | {"⟨": r"\langle ⟨", "|": r"\lvert", "‖": r"\lVert"}
)
CLOSING = _table(
    {")": ")", "]": r"] \rbrack", "}": r"\} \rbrace", "⌋": r"\rfloor ⌋", "⌉": r"\rceil ⌉"}
    | {"⟩": r"\rangle ⟩", "|": r"\rvert", "‖": r"\rVert"}
)
FENCES = ("()", "[]", "{}", "(]", "[)", "⌊⌋", "⌈⌉", "⟨⟩", "||", "‖‖")
BRACKETS = FENCES[:3]
STACKED = _table({"fraction": r"\frac \dfrac \tfrac \cfrac \nicefrac", "binomial": r"\binom \dbinom \tbinom"})
ACCENTS = _table(
    {"hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde"}
    | {"check": r"\check", "under": r"\underline", "cal": r"\mathcal \mathscr"}
)
FONTS = _table(
    {
        "bold": r"\mathbf \boldsymbol \bm \vec",
        "blackboard": r"\mathbb \mathbbm \mathds \Bbb",
        "upright": r"\mathrm \mathsf \operatorname \operatorname* \text \textrm \textup \textnormal \mbox",
        "plain": r"\mathit \textit \mathop \mathrel \mathbin \mathord \boxed",
        "abs": r"\abs",
        "norm": r"\norm",
    }
)
THIN, THICK, QUAD = 1, 2, 3
SPACES = {
    **dict.fromkeys((r"\,", r"\:", r"\>", r"\thinspace"), THIN),
    **dict.fromkeys((r"\;", "~", "\\ ", "\\\n", r"\enspace"), THICK),
    **dict.fromkeys((r"\quad", r"\qquad"), QUAD),
}
IGNORED = _words(r"\! \displaystyle \textstyle \scriptstyle \limits \nolimits \nonumber \notag \qedhere")
DISPLAYS = _words("equation align aligned gather gathered split multline displaymath eqnarray math")

BINDERS = _words("sum prod sup inf max min lim")
CHANCE = _table({"E": "E", "P": "Pr Prob", "Var": "Var var", "Cov": "Cov cov"})
DIVERGENCES = _table({"kl": "KL kl", "tv": "TV tv", "js": "JS JSD js"})
# The typed name of each function.
NAMED = (
    {name: name for name in (*FUNCTIONS, *ALIASES) if name.isascii() and name not in GREEK}
    | _table({"trace": "tr Tr", "sign": "sign sgn"})
    | {f"ar{name}": f"a{name}" for name in ("sinh", "cosh", "tanh")}
)
OPERATORS = frozenset({*BINDERS, *CHANCE, *DIVERGENCES, *NAMED, "int"} - {"E"})
# The letters that are operators or sets in a font of their own.
BLACKBOARD = {"E": "E", "P": "Pr", "V": "Var", "H": "H", "I": "I"}
SETS = ("R", "N", "Z")
PHRASES = {
    **{word: word for word in ("and", "or", "not", "implies", "iff", "mod")},
    **dict.fromkeys(("for", "for all", "for every", "for each", "for any"), "for"),
    **dict.fromkeys(("if", "when", "whenever"), "if"),
    **dict.fromkeys(("otherwise", "else", "elsewhere"), "otherwise"),
    **dict.fromkeys(("iid", "i.i.d"), "iid"),
    "if and only if": "iff",
}
ADVICE = {
    spelling: advice
    for spellings, advice in {
        r"\approx \simeq \asymp \propto \lesssim \gtrsim \ll \gg": (
            "it states no exact relation; write a bound with a constant C, and give --best C"
        ),
        r"\pm \mp": "make a claim for each sign",
        r"\exists": "for a constant C, leave it out and give --best C, which finds the best one",
        r"\limsup \liminf": r"if the limit exists, write \lim",
        r"\lg": r"its base is 2 or 10, so write \log_2 or \log_{10}",
        r"\equiv \pmod": r"write =, and for a congruence (a - b) \bmod n = 0",
        r"\iint \iiint": r"write each \int with its ends",
        r"\arg \argmax \argmin": r"only the value of an extremum is, as in \max_{x \in [0,1]}",
        "%": r"it starts a comment in LaTeX; for a remainder write \bmod",
        "$": "give one formula, with dollars only around all of it",
    }.items()
    for spelling in spellings.split()
}
