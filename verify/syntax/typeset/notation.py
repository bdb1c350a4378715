"""How operators and model calls are written, by name and number of arguments.

An argument `$0` gets brackets unless it is a product or binds more tightly, and `@0` unless it is an atom.
"""

from __future__ import annotations

from verify.syntax.typeset.markup import ATOM, FRACTION, OPEN, POWER, RELATION, SUM

Notation = tuple[str, int]

_P, _A, _B = r"\def{member}P", r"\def{A}A", r"\def{canonical}b"
_KL, _LN = r"\def{KL}\op{KL}", r"\op{ln}\,"

OPERATORS: dict[tuple[str, int], Notation] = {
    ("expm1", 1): ("e^{#0} − 1", SUM),
    ("log1p", 1): (r"\op{ln}(1 + $0)", ATOM),
    ("log2", 1): (r"\op{log}_2(#0)", ATOM),
    ("log10", 1): (r"\op{log}_{10}(#0)", ATOM),
    ("loggamma", 1): (rf"{_LN}\op{{Γ}}(#0)", OPEN),
    ("lambertw", 1): ("W(#0)", ATOM),
    ("hyp0f1", 2): ("{}_0F_1(;#0;#1)", ATOM),
    ("factorial", 1): ("@0!", POWER),
    ("beta", 2): (r"\op{B}(#0,#1)", ATOM),
    **{(f"a{name}", 1): (rf"\op{{arc{name}}}(#0)", ATOM) for name in ("sin", "cos", "tan")},
    **{(f"a{name}", 1): (rf"\op{{ar{name}}}(#0)", ATOM) for name in ("sinh", "cosh", "tanh")},
    **{(name, 1): (rf"\op{{{name}}}(#0)", ATOM) for name in ("cot", "sec", "csc", "coth", "sech", "csch")},
    ("normal_cdf", 1): (r"\def{normal-cdf}\op{Φ}(#0)", ATOM),
    ("binary_kl", 2): (r"\def{binary-kl}\op{kl}(#0 ∥ #1)", ATOM),
    ("binary_entropy", 1): (r"\def{binary-entropy}h(#0)", ATOM),
    ("kl", 2): (rf"{_KL}(#0 ∥ #1)", ATOM),
    ("entropy", 1): (r"\def{entropy}H(#0)", ATOM),
    ("tv", 2): (r"\def{tv}\op{TV}(#0,#1)", ATOM),
    ("renyi", 3): (r"\def{renyi}D_{#0}(#1 ∥ #2)", ATOM),
    ("hellinger2", 2): (r"\def{hellinger}\op{H}^2(#0,#1)", ATOM),
    ("chi2", 2): (r"\def{chi2}\op{χ}^2(#0 ∥ #1)", ATOM),
    ("js", 2): (r"\def{js}\op{JS}(#0,#1)", ATOM),
    ("gammainc", 2): (r"\def{gammainc}\op{P}(#0,#1)", ATOM),
    ("gammaincc", 2): (r"\def{gammaincc}\op{Q}(#0,#1)", ATOM),
    ("betainc", 3): (r"\def{betainc}\op{I}_{#2}(#0,#1)", ATOM),
    ("det", 1): (r"\op{det}\,@0", OPEN),
    ("inv", 1): ("@0^{−1}", POWER),
    ("inv", 3): ("(@0^{−1})_{#1,#2}", ATOM),
    ("trace", 1): (r"\op{tr}\,@0", OPEN),
    ("logdet", 1): (rf"{_LN}\op{{det}}\,@0", OPEN),
    ("kraft_sum", 2): (r"\def{kraft}k_{#1}(#0)", ATOM),
}

# The calls of a family, without the family. One case and the general statement share them.
OF_A_FAMILY: dict[tuple[str, int], Notation] = {
    ("means", 0): (r"\def{means}M", ATOM),
    ("core", 0): (r"\def{core}\op{cc}", ATOM),
    ("data", 0): (r"\def{core}\op{cc}", ATOM),
    ("interior", 0): (r"\op{ri}\,\def{core}\op{cc}", ATOM),
    ("convex_support", 0): (r"\op{cl}\,\def{core}\op{cc}", ATOM),
    ("parameters", 0): (r"\def{partition}\op{Γ}", ATOM),
    ("has_full_core", 0): (r"\def{core}\op{cc} = \op{ℝ}^d", RELATION),
    ("log_partition", 1): (rf"{_A}(#0)", ATOM),
    ("partition", 1): (r"\def{partition}Z(#0)", ATOM),
    ("mean", 1): (r"\def{mean}\op{E}_{#0}[\op{T}]", ATOM),
    ("has_mean", 1): (r"\def{mean}\op{E}_{#0}|\op{T}| < ∞", RELATION),
    ("canonical", 1): (rf"{_B}(#0)", ATOM),
    ("maximum_likelihood", 1): (r"\def{likeliest}b_{\op{ML}}(#0)", ATOM),
    ("variance", 1): (r"\def{V}V(#0)", ATOM),
    ("conjugate", 1): (r"\def{conjugate}A^∗(#0)", ATOM),
    ("log_likelihood", 2): (rf"⟨#0,#1⟩ − {_A}(#0)", SUM),
    ("divergence", 2): (r"\def{D}D(#0 ∥ #1)", ATOM),
    ("kl", 2): (rf"{_KL}({_P}^{{#0}} ∥ P^{{#1}})", ATOM),
    ("integrated_kl", 2): (rf"{_KL}({_P}^{{#0}} ∥ P^{{#1}})", ATOM),
    ("likelihood_ratio", 2): (rf"\frac{{{_P}^{{#1}}(#0)}}{{\def{{peak}}P^{{#0}}(#0)}}", FRACTION),
    ("chernoff_information", 2): (r"\def{chernoff}C(#0,#1)", ATOM),
    ("sequence_log_likelihood", 2): (rf"{_LN}{_P}^{{#1}}(#0)", OPEN),
    ("regret", 2): (r"\def{regret}\op{REG}(#0,#1)", ATOM),
}

# The calls of other models in one case. Any call that is not listed is written out.
IN_A_CASE: dict[tuple[str, int], Notation] = {
    ("I", 2): (r"\def{I}I_{#1}(#0)", ATOM),
    ("J", 0): (r"\def{jeffreys}J", ATOM),
    ("J", 2): (r"\def{jeffreys}J_{#1}(#0)", ATOM),
    ("Q", 2): (r"\def{Q}Q(#0 \,|\, #1)", ATOM),
    ("log_likelihood", 2): OF_A_FAMILY["sequence_log_likelihood", 2],
    ("shtarkov_sum", 1): (r"\def{shtarkov}S(#0)", ATOM),
    ("shtarkov_sum", 3): (r"\def{shtarkov}S(#0,#1,#2)", ATOM),
}

# Jeffreys' integrals over a part of the means, which is the last argument.
OVER_A_PART: dict[tuple[str, int], Notation] = {
    ("J", 0): (r"\def{jeffreys}J_{#0}", ATOM),
    ("J", 2): (r"\def{jeffreys}J_{#1}^{#2}(#0)", ATOM),
}

# `%0` is the superscript that names the prior, where a statement has several.
IN_GENERAL: dict[tuple[str, int], Notation] = {
    ("integral", 3): (r"\def{I}I_{#2}%0(#1)", ATOM),
    ("is_proper", 3): (r"#1 ∈ \def{F}F_{#2}%0", RELATION),
    ("mixture_ratio", 4): (r"\frac{\def{I}I_{#3}^{#0}(#2)}{I_{#3}^{#1}(#2)}", FRACTION),
    ("mixture_gain", 4): (rf"\def{{D}}D(#2 ∥ #1) + \frac1{{#3}}{_LN}\def{{I}}I_{{#3}}%0(#2)", SUM),
    ("mass", 1): (r"∫\op{d}@0", OPEN),
    ("density", 2): (r"\frac{\op{d}@0}{\op{d}\def{density}λ}(#1)", FRACTION),
    ("radon_nikodym", 3): (r"\frac{\op{d}@0}{\op{d}@1}(#2)", FRACTION),
    ("relative_entropy", 2): (rf"{_KL}(#0 ∥ #1)", ATOM),
    ("is_dominated", 3): ("#1 ≪ #2", RELATION),
    ("differ", 3): ("#1 ≠ #2", RELATION),
    ("differ", 2): ("#0 ≠ #1", RELATION),
    ("equal", 2): ("#0 = #1", RELATION),
    ("contains", 2): ("#1 ∈ #0", RELATION),
    ("dot", 2): ("⟨#0,#1⟩", ATOM),
    ("kraft_sum", 2): OPERATORS["kraft_sum", 2],
    ("block_lengths", 2): (r"\def{blocks}@0^{#1}", POWER),
    ("base", 1): ("β_{#0}", ATOM),
    ("letters", 1): ("K_{#0}", ATOM),
    ("block_size", 1): ("n_{#0}", ATOM),
    ("lengths", 1): ("ℓ_{#0}", ATOM),
    ("distance", 2): (r"\def{distance}d(#0,#1)", ATOM),
    ("is_uniquely_decodable", 1): (r"#0\text{ is uniquely decodable}", RELATION),
    ("has_prefix_code", 2): (r"\text{a prefix code with }#1\text{ digits has the lengths }#0", RELATION),
    ("has_block_code", 4): (
        r"\def{distance}d(κ,#0) < #3\text{ for some uniquely decodable κ}"
        r"\text{ with }#1\text{ digits and blocks of }#2",
        RELATION,
    ),
}
