"""The stock phrases of the field, as patterns over the code of a sentence.

In that code each word is in lower case and is followed by a space. A reference is @. A formula is §n if it is
only names, §s if it bounds names or gives their set, §d if it defines, §r for another statement, and else §t.
"""

from __future__ import annotations

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(f"(?:{pattern}) ")


RELATION, TERM = "§[sdr]", "§[nt]"
_RESULT = (
    "(?:(?:inequalit|identit|equalit)(?:y|ies)"
    "|(?:(?:upper |lower )?bound|estimate|relation|statement|formula)s?)"
)

_WLOG = r"(?:without loss of generality|wlog|w\.l\.o\.g\.)"

# What opens a clause, by the mode that it sets.
OPENINGS = {
    "let": phrase(
        "(?:we )?(?:let|fix|consider|take|taking|choose|choosing|pick|set|setting|put|define|write|writing)"
    ),
    "assume": phrase(
        f"(?:{_WLOG} (?:, )?)?(?:we (?:may |can )?)?(?:also |further |always )?(?:suppose|assume|assuming)"
        f"(?: {_WLOG})?"
        "(?: (?:further|also|moreover|in addition|now|first))?(?: that)?"
        "|under the (?:assumption|condition|hypothesis|constraint)s?(?: that)?"
        f"|{_WLOG}(?: ,)?(?= §s)"
    ),
    "for": phrase("(?:uniformly )?for(?: (?:all|any|every|each))?|given(?: any)?"),
    "if": phrase("if|when|whenever|provided(?: that)?|(?:as|so) long as|on condition that"),
    "where": phrase("where|with|in which|here"),
}
QUANTIFIER = phrase("all|any|every|each")
SUCH_THAT = phrase(
    "(?:(?:be|is|are) )?(?:such that|s\\.t\\.|satisfying|subject to|for which|obeying"
    "|(?:that|which) satisf(?:y|ies))"
)
SATISFIES = phrase("satisf(?:y|ies)|obeys?")
THEN = phrase(
    "then|(?:we|one) (?:also |then |always )?(?:have|has|get|gets|obtain|obtains)(?: that)?"
    "|it (?:holds|follows|is true)(?: that)?|(?:gives|yields|shows)(?: us)?(?: that)?|leads to"
    "|we (?:see|find|know|conclude|deduce)(?: that)?|we arrive at|(?:note|observe|prove) that"
    f"|there holds|the following(?: \\w+)??(?: {_RESULT})? (?:holds?|(?:is|are) (?:true|valid))(?: true)?"
)
# These say that the conditions of the last sentence still hold.
CONSEQUENCE = phrase(
    "in particular|consequently|as a (?:consequence|result)|hence|whence|thus|therefore|so(?= §r)"
    "|in (?:this|that) case|(?:or )?equivalently|that is|i\\.e\\.|in other words|more precisely"
)
ADDITION = phrase(
    "moreover|furthermore|further|in addition|additionally|also|besides|similarly|likewise|finally"
)
# An item with these keeps the hypotheses of the one before.
FURTHER = re.compile(f"\\b(?:if|suppose|assume) (?:, )?{ADDITION.pattern}")
FILLER = phrase(
    f"(?:the )?following(?: {_RESULT})?|the {_RESULT}|holds?(?: true)?|(?:is|are) (?:true|valid)"
    "|almost surely|a\\.s\\.|with probability one|(?:forms?|is|be) a markov chain(?: in (?:this|that) order)?"
    "|always|both|simultaneously|the (?:function|quantity|map) §n satisfies"
)
# Every finite space is all of these.
_NICE = "(?:standard borel|countable|countably generated|polish)(?: spaces?)?"
INTEGRABLE = phrase(f"{TERM} is (?:§n -)?integrable(?: with respect to §n)?")
NICE_SPACES = phrase(
    f"(?:either |both )?§n(?: and §n)?(?: (?:is|are))?(?: a)? {_NICE}(?: or §n(?: is)? {_NICE})?"
)
# A whole sentence. What stands before it only gives the reason.
ALWAYS_MET = re.compile(
    "(?:(?:since|because) (?:[^,§ ]+ )*)?(?:, )?(?:we (?:assume|suppose)(?: that)? )?"
    "(?:all|every|each)(?: the)? (?:measures?|functions?|maps?|sets?|spaces?)"
    "(?: (?:that )?we consider| considered)? (?:is|are|will be)"
    f"(?: (?:assumed|supposed|taken)(?: to be)?)? (?:measurable|(?:sigma|s|§n )-finite|{_NICE}) (?:\\. )?"
)
EQUIVALENT = phrase("(?:holds )?(?:if and only if|iff|exactly when|precisely when)")
EQUALITY = phrase(
    "(?:with |and )?equality(?: (?:holds|holding|occurs|is attained))?"
    "(?:(?P<both> if and only if| iff| exactly when| precisely when)"
    "|(?P<only> only)? (?:if|when|at|for))(?= §[sr] )"
)
CHANCE = phrase(f"(?:with probability|w\\.p\\.) (?:at least|no less than) {TERM}")
SHAPE = phrase(
    "(?:the (?:function|map|mapping) )?§[ndrt] is(?P<strictly> strictly)?"
    "(?: monotonically| monotone| jointly)? (?P<shape>convex|concave|(?:non-?)?(?:in|de)creasing)"
    "(?P<variable> in §[ns])?(?P<range> (?:on|over|in) §t)?"
)
CASE = phrase(f"(?:in the )?case(?: §t| [iv]+| [a-c])?(?: [:(])?(?: where| when)?(?= {RELATION} )")

# A noun, by the sort that it gives.
NOUNS = {
    "random": phrase("random variables?|r\\.v\\.s?(?: s)?|variables|copies|samples|gaussians?(?! random)"),
    "probability": phrase(
        "probability (?:measures?|distributions?|vectors?|mass functions?)|distributions?|pmfs?"
        "|p\\.m\\.f\\.s?"
    ),
    "measure": phrase("measures?"),
    "markov": phrase(
        "(?:markov|probability|transition) kernels?|(?:row-)?stochastic matri(?:x|ces)|channels?"
    ),
    "kernel": phrase("kernels?"),
    "event": phrase("events?|measurable (?:sub)?sets?"),
    "posdef": phrase("(?:symmetric )?positive[- ]definite(?: symmetric)?(?: matri(?:x|ces))?"),
    "integer": phrase("integers?"),
    "natural": phrase("natural numbers?|naturals|(?:time )?horizons?|sample sizes?"),
    "rate": phrase("step[- ]?sizes?|learning rates?|temperatures?"),
    "real": phrase(
        "numbers?|reals|real(?! (?!such|with|and|satisfying|we|it|one|in|the|then)[a-z])|scalars?"
        "|constants?|parameters?|weights"
    ),
    "vector": phrase("vectors?"),
    "function": phrase("functions?|maps?"),
    "space": phrase("measurable spaces?|(?:sample )?spaces?|alphabets?"),
}
DETERMINER = phrase(
    "an?(?: (?:pair|sequence|collection|family) of)?|any|all|every|each|two|three|four|five|both|arbitrary"
    "|given|fixed"
)
_LITERAL = (
    "finite discrete bounded distinct even odd convex concave increasing decreasing uncorrelated rademacher"
)
# An adjective, by the name that its meaning is listed under.
ADJECTIVES = {
    "positive": phrase("(?:strictly )?positive(?![- ](?:semi-?)?definite)"),
    "nonnegative": phrase("non-?negative"),
    "negative": phrase("(?:strictly )?negative"),
    "nonpositive": phrase("non-?positive"),
    "nonzero": phrase("non-?zero"),
    "iid": phrase(
        "i\\.i\\.d\\.?|iid\\.?|independent(?: ,| and)? identically distributed(?: \\( i\\.i\\.d\\. \\))?"
    ),
    "independent": phrase("(?:mutually |jointly )?independent(?! of)"),
    "centered": phrase("cent(?:e?re|er)d|centered|zero[- ]mean|mean[- ]zero"),
    "standard": phrase("standard (?:normal|gaussian)|standard(?= gaussians? )"),
    "plain": phrase(
        "real-valued|real|measurable|(?:sigma|§n )-finite|s-finite|(?:square[- ])?integrable|arbitrary"
        "|fixed|given(?! §)|jointly distributed|non-?empty|standard borel"
    ),
    "unit": phrase("unit(?= vector)"),
    "nondecreasing": phrase("non-?decreasing"),
    "nonincreasing": phrase("non-?increasing"),
    **{word: phrase(word) for word in _LITERAL.split()},
    **{word: phrase(f"{word}(?: \\( {TERM} \\))?") for word in ("bernoulli", "poisson")},
    "smooth or strict": phrase("continuous|(?:twice |continuously )*differentiable|smooth|strictly"),
    "valued": phrase("§t -valued"),
}
_SPACE = (
    "(?:(?:an?|the|some) )?"
    "(?:(?:same|common|finite|countable|discrete|measurable|probability|sample|standard borel) )*"
)
_VALUE = f"(?:{TERM}|zero|one)"
# What may follow a noun. Its last formula is its value.
TAILS = {
    "values": phrase(
        "(?:(?:with|taking|that takes?|which takes?|takes?) (?:its |their )?values|supported|bounded"
        "|that lies?|lying|lies?) (?:in|on) "
        f"(?:the (?:interval|set) |{_SPACE}(?:set|alphabet|space) )?{TERM}|in (?:the interval )?§t"
        f"|(?:with|taking) values in {_SPACE}(?:set|alphabet)s?|taking finitely many values"
    ),
    "on": phrase(
        f"(?:defined )?(?:on|over) (?:{_SPACE}(?:spaces?|sets?|alphabets?)(?: {TERM})?"
        f"|(?:the interval )?{TERM}|the real line)"
    ),
    "mean": phrase(f"(?:with|and|of|has|have) (?:common )?(?:(?:mean|expectation) {_VALUE}|zero mean)"),
    "variance": phrase(
        f"(?:with|and|of|has|have) (?:common )?(?:(?:finite )?variance (?:{_VALUE}|§[sr])|unit variance)"
    ),
    "total": phrase(f"(?:summing|that sum|which sum|adding up) (?:up )?to {_VALUE}|with sum {_VALUE}"),
    "product": phrase(f"with product {_VALUE}"),
    "parameter": phrase("with (?:parameter|success probability) §[nts]"),
    "support": phrase("with (?:full support|positive entries)"),
    "plain": phrase(
        "(?:with|and|having|has|have) (?:a )?finite "
        "(?:mean|expectation|variance|(?:first |second |fourth )?moment|support)s?(?: and variances?)?"
        "|from §n to §n"
    ),
    "of": phrase("of §n"),
}
BE = phrase("(?:be|is|are|denotes?|will denote)(?: both| also| always)?(?: some)?")

# Where one of these is not read, a formula may not be asserted at all.
NEGATING = _words(
    "not no never cannot false fails fail exist exists some equivalent either neither nor unless iff only "
    "infinitely eventually asymptotically otherwise conversely absolute universal numerical constant "
    "constants"
)
# Words that can only narrow what was read, so that what holds without them holds with them.
NARROWING = _words(
    "a an the is are be and of in to as that @ §n §s §r §t , ( ) small large big enough sufficiently close "
    "near suitably suitable chosen prime bounded coprime distinct rational irrational condition conditions "
    "assumption assumptions hypothesis hypotheses lemma theorem proposition section definition equation "
    "above previous holds hold satisfy satisfies symmetric unimodal sub-gaussian subgaussian between at "
    "least most less greater than not all zero equal"
)
# What starts a remark that adds to a statement, and so does not restrict it.
ADDING = phrase(
    "(?:(?:with|and) )?equality|the (?:infimum|supremum|maximum|minimum) is (?:attained|achieved)"
    "|this (?:holds in particular|is (?:tight|sharp))"
    "|(?:and )?(?:the|this) (?:bound|constant|inequality)(?: §[nt])? is (?:tight|sharp|optimal|best possible)"
    "|moreover|furthermore|in particular|similarly|as a consequence|consequently"
)
# In a proof, these give reasons and restrict nothing.
REASONING = _words(
    "a an the this that these those it its we us our one to of in on at by from and with as is are be was "
    "has have can may @ §n §t , ( ) : - so now first second third last next finally then hence thus "
    "therefore since because again also using use used uses applying apply applied applies combining "
    "combined together adding summing multiplying dividing subtracting expanding rearranging rewriting "
    "simplifying integrating differentiating squaring exponentiating substituting plugging inserting "
    "expand rewrite compute computing note notice observe recall see get obtain find conclude deduce gives "
    "give yields yield shows show implies imply follows follow following proves prove holds leads arrive "
    "bound bounds bounded inequality inequalities identity equality equation estimate formula rule lemma "
    "theorem proposition corollary definition claim result proof line step steps chain calculation "
    "computation direct directly straightforward simple elementary standard well-known easy easily clearly "
    "indeed immediate immediately trivially algebra convexity concavity monotonicity linearity positivity "
    "nonnegativity non-negativity independence triangle union data processing data-processing square "
    "squares completing expansion series sum product terms term both sides side left right left-hand "
    "right-hand expectation expectations variance entropy conditioning reduces logarithm logarithms "
    "exponential function convex concave fact desired claimed required completes concludes which what "
    "above all up into twice via thanks due view namely moreover furthermore consequently similarly taking "
    "qed done hypothesis assumption am-gm eq. denominator numerator factor factoring tower property law "
    "total binomial geometric mean arithmetic b c d e i ii iii iv"
)
# Even among reasons, these may stand for a hypothesis that is not written out.
RESTRICTING = re.compile(
    r"(?:first|second|last|this|that|one|both) (?:case|part|half)|(?:may|can) (?:assume|take|suppose)"
)
NO_NAMES = _words("symmetry induction homogeneity wlog w.l.o.g. scaling construction contradiction event")
# After one of these in a proof, an assumption made before may have ended.
TURNING = _words(
    "case cases otherwise else now next finally conversely converse general remaining remains other second "
    "third hand altogether both either instead similarly"
)
# After a display, these start a sentence that may restrict it.
AFTERTHOUGHT = phrase(
    "here|where|in which|provided|whenever|above|(?:in )?the last|this (?:holds|is valid|requires|uses|step)"
)
# Anywhere later in a proof, these say that something was taken for granted.
BELATED = re.compile(r"\b(?:assumed|generality|wlog)\b|\bcase\b.*\b(?:symmetric|analogous|similar)")
# In running text beside a symbol, these may bound it.
BOUNDING = _words("regime most least small large only applies interested restrict between less greater below")
# A sentence that starts so is about all symbols of a sort.
SWEEPING = phrase(
    "(?:all|every|each) (?:[a-z-]+ )+?(?:is|are|will)"
    "|we (?:will )?(?:only (?:consider|work)|(?:consider|work) only)"
)
PREFACING = phrase("(?:next|following) \\w+ (?:applies|holds|is valid) (?:only )?(?:when|if|for)")
SIGNED = _words(
    "positive nonnegative non-negative bounded centered symmetric integer discrete independent independently "
    "degrees"
)
# Before an equation in running text, this makes it a definition.
INTRODUCING = re.compile(
    r"\bthe (?:[a-z-]+ ){0,4}(?:function|loss|entropy|divergence|map|potential|sigmoid) "
    "(?:is (?:given by |defined (?:as|by) )?)?$"
)
# Running text that has one of these may hold for all that follows.
STANDING = phrase(
    "throughout(?: (?:this|the) (?:paper|note|section|chapter|article|work))?|from now on"
    "|in (?:what follows|the sequel|the following)|henceforth|hereafter|(?:everywhere )?in (?:this"
    "|the (?:rest|remainder) of (?:this|the)) (?:paper|note|section|subsection|chapter|article|work"
    "|document|appendix)|everywhere|always|unless (?:otherwise \\w+|\\w+ otherwise)|by convention"
    "|for the (?:rest|remainder) of (?:this|the) \\w+"
)
# These also begin sentences that only announce what is to come.
ANNOUNCING = phrase("(?<!everywhere )in (?:this|the (?:rest|remainder|following))")
ASSUMING = _words(
    "assume assumed assuming standing suppose supposed restrict restricted require convention tacitly "
    "implicitly"
)
TITLE = re.compile(
    "(?:(?:is|be|denotes?) )?(?:the|their) "
    "(?!case|rest|range|first|last|other|same|optimal|best)(?:[a-z-]+ ){1,4}"
)
# These only give a name to something, or name a standard notion.
NAMING = _words(
    "a an the of for by as is are be we and to between denote denotes denoted write writes defined define "
    "given called call known its their usual standard recall that where respectively with respect @ §n §t "
    ", ( ) : function kullback-leibler kl relative entropy shannon divergence total variation distance "
    "mutual information conditional joint expectation expected value variance probability random variable "
    "variables distributions distribution measures two binary squared hellinger chi-squared indicator "
    "gamma use notation normal gaussian cumulative cdf"
)
