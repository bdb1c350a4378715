"""What each symbol means. These are the definitions of proofs/Definitions.v, as a paper would print them."""

from __future__ import annotations

from dataclasses import dataclass

from verify.syntax.typeset.templates import filled


@dataclass(frozen=True)
class Definition:
    # How running text writes the symbol, as a regular expression.
    spelling: str
    words: str
    template: str

    @property
    def markup(self) -> str:
        return filled(self.template).markup


_D, _P, _B, _A = r"\def{D}D", r"\def{member}P", r"\def{canonical}b", r"\def{A}A"
_KL, _CORE, _I = r"\def{KL}\op{KL}", r"\def{core}\op{cc}", r"\def{I}I"
_DT, _DY, _LN, _EXP = r"\,\op{d}P_0(t)", r"\,\op{d}ν(y)", r"\op{ln}\,", r"\op{exp}"

GLOSSARY = {
    "partition": Definition(
        r"Z(?=\(b)",
        "The partition function of an exponential family with base measure P₀. "
        "The natural parameters, Γ, are the b at which it is finite.",
        rf"Z(b) = ∫ e^{{⟨b,t⟩}}{_DT}",
    ),
    "A": Definition(r"A(?=\()", "The log partition function.", rf"A(b) = {_LN}\def{{partition}}Z(b)"),
    "member": Definition(
        r"P(?=[ˣʸᵗᵘ^_])",
        "The member of the family with natural parameter b. A superscript names a member by its mean.",
        rf"\op{{d}}P_b(t) = e^{{⟨b,t⟩ − {_A}(b)}}{_DT}\text{{  and  }}P^y = P_{{{_B}(y)}}",
    ),
    "likeliest": Definition(
        "",
        "The natural parameter that makes data of average x likeliest. If x is a mean, it is b(x).",
        rf"b_{{\op{{ML}}}}(x) = \op{{arg}}\,\op{{max}}_b (⟨b,x⟩ − {_A}(b))",
    ),
    "peak": Definition(
        "",
        "The supremum of the densities of the members at x. It has a value all over the convex core, "
        "also where no member has the mean x.",
        r"P^x(x) = \op{exp}\,\def{conjugate}A^∗(x)",
    ),
    "mean": Definition(
        "",
        "The mean of the sufficient statistic T under a member.",
        rf"\op{{E}}_b[\op{{T}}] = ∫ t\,\op{{d}}{_P}_b(t)",
    ),
    "means": Definition(
        r"M",
        "The mean range: the finite means of the members. It lacks the boundary of the convex core, "
        "so a Bernoulli prior with an atom at 0 is no prior on M.",
        r"M = ⟦ \def{mean}\op{E}_b[\op{T}] : b ∈ \op{Γ} ⟧",
    ),
    "canonical": Definition(
        r"b(?=\()", "The natural parameter of the member with mean y.", r"\def{mean}\op{E}_{b(y)}[\op{T}] = y"
    ),
    "core": Definition(
        "cc",
        "The convex core: the means of the laws at a finite divergence from the base measure. "
        "Its relative interior is ri cc, and its closure cl cc is the convex support.",
        rf"\op{{cc}} = ⟦ ∫ t\,\op{{d}}μ(t) : {_KL}(μ ∥ P_0) < ∞ ⟧",
    ),
    "conjugate": Definition(
        r"A(?=\*)",
        "The convex conjugate of A: the greatest log likelihood of data that average x.",
        rf"A^∗(x) = \op{{sup}}_b (⟨b,x⟩ − {_A}(b))",
    ),
    "D": Definition(
        "D",
        "The divergence of data that average x from the member with mean y. "
        "If x is a mean too, it is KL(Pˣ‖Pʸ). Unlike that, it has a value where no member has the mean x.",
        rf"D(x ∥ y) = \def{{conjugate}}A^∗(x) − ⟨{_B}(y),x⟩ + {_A}(b(y))",
    ),
    "V": Definition(r"V(?=\()", "The covariance of the member with mean y.", rf"V(y) = ∇^2 {_A}({_B}(y))"),
    "chernoff": Definition(
        "C(?!_)",
        "The Chernoff information between the members with means x and y.",
        rf"C(x,y) = −{_LN}\op{{min}}_{{0<s<1}} ∫ (\op{{d}}{_P}^x)^{{1−s}} (\op{{d}}P^y)^s",
    ),
    "I": Definition(
        "I(?=_)",
        "What normalises the posterior of the prior ν after m observations that average x. "
        "Among several priors, a superscript names the one that is meant.",
        rf"I_m(x) = ∫ {_EXP}(−m\,{_D}(x ∥ y)){_DY}",
    ),
    "F": Definition(
        "F(?=_)",
        "The averages at which m observations make the posterior proper.",
        rf"F_m = ⟦ x ∈ {_CORE} : {_I}_m(x) < ∞ ⟧",
    ),
    "Q": Definition(
        r"Q(?=[(₁₂])",
        "The Bayes mixture of the prior ν: the density, against the base measure, of further data u "
        "after the data x. Without a bar, no data are given.",
        rf"Q(u \,|\, x) = \frac{{∫ {_P}^y(x,u){_DY}}}{{∫ P^y(x){_DY}}}",
    ),
    "posterior": Definition(
        "",
        "The posterior of the prior ν after the data x.",
        rf"\op{{d}}ν(y \,|\, x) = \frac{{{_P}^y(x){_DY}}}{{∫ P^z(x)\,\op{{d}}ν(z)}}",
    ),
    "regret": Definition(
        "REG",
        "The regret of a code that gives the n observations x the probability q.",
        rf"\op{{REG}}(x,q) = \op{{sup}}_y\,{_LN}{_P}^y(x) − {_LN}q",
    ),
    "jeffreys": Definition(
        "J",
        "Jeffreys' integral, and its conditional form after m observations that average x. J is J₀. "
        "It is over all means y, unless a script names a set of them.",
        rf"J_m(x) = ∫ {_EXP}(−m\,{_D}(x ∥ y))\,(\op{{det}}\,\def{{V}}V(y))^{{−1/2}}\,\op{{d}}y",
    ),
    "shtarkov": Definition(
        "",
        "The Shtarkov sum over all sequences x of length n. Its logarithm is the minimax regret. "
        "Two further arguments are the ends of an interval that holds y.",
        rf"S(n) = ∑_x \op{{sup}}_y\,{_P}^y(x)",
    ),
    "kraft": Definition(
        r"k(?=\()", "The Kraft sum of the lengths ℓ, for β digits.", r"k_β(ℓ) = ∑_a β^{−ℓ_a}"
    ),
    "blocks": Definition(
        "", "The length of each block of n letters.", r"(ℓ^n)_{a_1 … a_n} = ℓ_{a_1} + ⋯ + ℓ_{a_n}"
    ),
    "distance": Definition(
        "",
        "How far the lengths of the codewords of κ, a code for blocks a of n letters, "
        "are from ℓ, for each letter.",
        r"d(κ,ℓ) = \frac1n\,\op{max}_a\,|\,|κ(a)| − (\def{blocks}ℓ^n)_a|",
    ),
    "Z": Definition(
        r"Z(?!\(b)",
        "The normaliser of the update of the prior π by the loss ℓ at the temperature w.",
        r"Z = ∫ e^{−w\,ℓ(θ)}\,\op{d}π(θ)",
    ),
    "update": Definition(
        "",
        "The generalized Bayes update of π.",
        r"\op{d}q(θ) = g(θ)\,\op{d}π(θ)\text{  with  }g(θ) = e^{−w\,ℓ(θ)} / \def{Z}Z",
    ),
    "J": Definition("J", "The variational objective.", rf"J(ν) = w ∫ ℓ(θ)\,\op{{d}}ν(θ) + {_KL}(ν ∥ π)"),
    "KL": Definition(
        "KL",
        "The Kullback–Leibler divergence. It is ∞ unless ν ≪ π. "
        "For probability vectors the integral is a sum.",
        rf"\op{{KL}}(ν ∥ π) = ∫ {_LN}\frac{{\op{{d}}ν}}{{\op{{d}}π}}\,\op{{d}}ν",
    ),
    "density": Definition(
        "",
        "One measure that dominates all those in the statement. Against it, each has a density.",
        r"ν(B) = ∫_B \frac{\op{d}ν}{\op{d}λ}\,\op{d}λ",
    ),
    "simplex": Definition(
        "",
        "The probability vectors of n entries. With a plus, all entries are positive.",
        r"\op{Δ}_n = ⟦ p ≥ 0 : ∑_i p_i = 1 ⟧",
    ),
    "entropy": Definition(r"H(?=\()", "The entropy, with 0 ln 0 = 0.", rf"H(p) = −∑_i p_i\,{_LN}p_i"),
    "tv": Definition("TV", "The total variation distance.", r"\op{TV}(p,q) = \frac12 ∑_i |p_i − q_i|"),
    "renyi": Definition(
        "",
        "The Rényi divergence of order a. At the orders 0, 1 and ∞ it is its limit.",
        rf"D_a(p ∥ q) = \frac1{{a−1}}\,{_LN}∑_i p_i^a\,q_i^{{1−a}}",
    ),
    "hellinger": Definition(
        "", "The squared Hellinger distance.", r"\op{H}^2(p,q) = \frac12 ∑_i (p_i^{1/2} − q_i^{1/2})^2"
    ),
    "chi2": Definition(
        "",
        "The χ² divergence, with 0/0 = 0. It is ∞ unless p ≪ q.",
        r"\op{χ}^2(p ∥ q) = ∑_i \frac{(p_i − q_i)^2}{q_i}",
    ),
    "js": Definition(
        "",
        "The Jensen–Shannon divergence, where m is the midpoint of p and q.",
        rf"\op{{JS}}(p,q) = \frac12 {_KL}(p ∥ m) + \frac12 \op{{KL}}(q ∥ m)",
    ),
    "gammainc": Definition(
        "",
        "The regularized lower incomplete gamma function.",
        r"\op{P}(a,x) = \frac1{\op{Γ}(a)} ∫_0^x t^{a−1} e^{−t}\,\op{d}t",
    ),
    "gammaincc": Definition(
        "",
        "The regularized upper incomplete gamma function.",
        r"\op{Q}(a,x) = \frac1{\op{Γ}(a)} ∫_x^∞ t^{a−1} e^{−t}\,\op{d}t",
    ),
    "betainc": Definition(
        "",
        "The regularized incomplete beta function.",
        r"\op{I}_x(a,b) = \frac1{\op{B}(a,b)} ∫_0^x t^{a−1} (1−t)^{b−1}\,\op{d}t",
    ),
    "binary-kl": Definition(
        "",
        "The divergence between two coins.",
        rf"\op{{kl}}(p ∥ q) = p\,{_LN}\frac pq + (1−p)\,{_LN}\frac{{1−p}}{{1−q}}",
    ),
    "binary-entropy": Definition("", "The entropy of a coin.", rf"h(p) = −p\,{_LN}p − (1−p)\,{_LN}(1−p)"),
    "normal-cdf": Definition(
        "", "The standard normal distribution function.", r"Φ(x) = (2π)^{−1/2} ∫_{−∞}^x e^{−t^2/2}\,\op{d}t"
    ),
}
