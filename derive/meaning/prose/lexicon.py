"""The words that we know, by meaning and by language.

Each entry is a list of regular expressions separated by `|`. English ones match whole words. In
them, `#` stands for a formula.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import NamedTuple


class Words(NamedTuple):
    english: str
    chinese: str = ""
    japanese: str = ""


REMEMBERED = 4_096  # sentences, which an editor has read again after each change
FIRST_FORMULA, LAST_FORMULA = 0xF0000, 0xFFFFD  # private characters that stand for formulas
FORMULA = f"[{chr(FIRST_FORMULA)}-{chr(LAST_FORMULA)}]"


def pattern(words: Words) -> str:
    parts = [rf"(?<![a-z])(?:{words.english})(?![a-z])" if words.english else "", *words[1:]]
    return "|".join(filter(None, parts)).replace("#", FORMULA)


def scanner(table: Mapping[str, Words], rest: str = "") -> re.Pattern[str]:
    """Matches any entry, as the group of its name. Earlier entries win."""
    groups = [f"(?P<{name}>{pattern(words)})" for name, words in table.items()]
    return re.compile("|".join([*groups, rest] if rest else groups))


def remembering(words: re.Pattern[str]) -> Callable[[str], tuple[re.Match[str], ...]]:
    """Gives all its matches in a sentence."""
    return lru_cache(REMEMBERED)(lambda text: tuple(words.finditer(text)))


# What the words before a formula make of it. The last cue before the formula decides.
CUES = {
    "remarks": Words(
        r"(?:with )?equality (?:[a-z]+ ){0,3}?(?:if and only if|only if|iff|if|when|at|for)(?= #)",
        "等号成立(?:当且仅当|的条件)",
    ),
    "so_that": Words("so that"),
    "reason": Words(
        r"since|because|using|(?:where |here )?we (?:have |also |just )?used?|making use of",
        "由于|因为|利用|用到",
    ),
    "either": Words(
        r"such that|i\.e\.?|that is|which is to say|namely|in other words|meaning"
        r"|means|by definition",
        "使得|即|也就是|意味着",
        "つまり|すなわち",
    ),
    "names": Words(r"given by|defined (?:as|by)|expressed as|takes? the form", "记为|记作|表示为"),
    "local": Words(
        r"if|when|whenever|until|provided|as long as"
        r"|in (?:the )?case|for (?:all|any|every|each)"
        r"|in the (?!general)[a-z-]+ case(?= #)|(?:^|(?<=[,;] ))at(?= #)"
        r"|(?:^|(?<=[,;(] )|(?<=^ ))for|for(?= *#)",
        "如果|假如|若|当且仅当|当|对于|对任意|对所有|任意",
        "もし",
    ),
    "assumes": Words(
        r"let(?!['’]s| us (?!assume|suppose))|letting"
        r"|assumption(?= *[\d.]*:?$| ?[\d.]*:)|case(?= \w+:)"
        r"|suppose|supposing|assume|assuming|given|throughout|fix|take|choose|pick"
        r"|(?:choosing|picking|fixing|taking|putting)(?= #)"
        r"|consider|there (?:exists?|is|are)|for some",
        "假设|假定|给定|已知|考虑|存在|设|任取|选取|取(?= ?#|[任一定])|可做分解|可分解(?!为)",
    ),
    "defines": Words(
        r"define|defining|defined|denote|denoting|put|write(?= *#)|writing(?= *#)|set(?= *#)"
        r"|setting(?= *#)|introduce|introducing",
        "定义|令|记",
    ),
    "where": Words(
        r"where|here|^with(?= #(?: and #)?,)"
        r"|(?<=.)with(?! respect| th[ia][st]| (?:gradient|derivative|hessian|jacobian))",
        "其中|这里|式中",
        "ここで|ただし",
    ),
    "follows": Words(
        r"then|hence|therefore|thus|so|whence|consequently|gives?|giving|yields?|yielding"
        r"|impl(?:y|ies)"
        r"|obtain(?:s|ed)?|get|follows|leads? to|arrive at|conclude|finally|becomes?|reduces? to"
        r"|solv(?:e|ing) for|solving|substitut\w+|rearrang\w+|multipl(?:y|ying)|plugging"
        r"|summing|combining|dividing|subtracting|collecting|gathering|integrating|differentiating"
        r"|simplif\w+|(?:both|each|one|the other) sides?|from (?:this|the first|the second)"
        r"|taking (?:the )?(?:trace|transpose|determinant|inverse|log|logarithm|norm)s?"
        r"|left with|end up with"
        r"|equivalently|derived?|in particular|we find|this shows",
        "因此|所以|于是|从而|那么|可得|得到|推出|可知|则|故|得|整理|代入|联立|两边|移项",
        "よって|したがって|従って|すると|ゆえに|だから|なので",
    ),
    "imposes": Words(
        r"solve|system|constraints?|constrained|subject to|s\.t\.?|requir\w+|satisf\w+|must|impose"
        r"|want|seek|model|conditions?|problem|(?:null|alternative) hypothes[ie]s",
        "方程组|约束|满足|求解|问题|条件|模型",
        "満たす|制約",
    ),
    "states": Words(
        r"we (?:still |also |now |always )?have|one has"
        r"|note|notice|observe|recall|identity(?! matrix)|rules?|holds?|expand\w*"
        r"|rewrit\w+|similarly|likewise|clearly|moreover|furthermore|we see|verify|check|claim"
        r"|(?:states|says|asserts) that|show that|prove|developed"
        r"|(?:can|may) (?:\w+ ){0,2}(?:written|write|express)",
        "同理|并且|以及|注意|都有|有|变形为|重写为|展开|显然|验证|易知",
        "一般に",
    ),
}
# These bring in a displayed result as often as a hypothesis.
WEAK_CUES = frozenset({"take", "consider", "given", "考虑"})
STATES_A_LAW = re.compile(pattern(Words(r"satisf\w+", "满足")))
# Japanese says these after the formula.
TRAILING_DEFINES = re.compile(r"\s*(?:と(?:おく|おい|置|する|して|しよう|定義))")

# What holds of a whole sentence. None of these silences a check: each adds a hypothesis, ends one,
# or changes what a reading costs.
FLAGS = {
    "denies": Words(
        r"not true|false(?! (?:pos|neg|alarm|disc))|wrong|incorrect|mistakes?|erroneous|fails?"
        r"|tempting|invalid|counterexample|misprint\w*|has been corrected|mistakenly|wrongly"
        r"|(?:rather than|instead of) (?:assum|suppos|requir|impos)ing"
        r"|(?:(?:do|does|need|may|might|must|should|can|will) ?not|(?:don|doesn|can)['’]t)"
        r" (?:\w+ )?"
        r"(?:assume|hold|have|require|follow|imply|mean|write|conclude|say|expect|work|obey|satisfy)"
        r"|(?:not|no(?! loss| harm| restriction)|never|nor|without(?! loss)|stop|unnecessary)"
        r"(?: \w+){0,3} (?:assum|suppos|requir)(?:e|ing)"
        r"|not (?:the case|valid|correct|right)|has no solution|inconsistent|contradiction"
        r"|whether|unless|impossible|absurd|is it true|(?:might|may) (?:think|expect|hope)"
        r"|(?:want|like|wish) to assume",
        "不成立|错误|误[以认]为|是否|(?:不一定|未必)(?!对称|正定|可逆|满秩|是)|不能|并非"
        "|(?:不再?|不必|不需要?|无需)(?:假设|假定|要求)|矛盾|无解|[❌✗✘]",
        "成り立たない|誤り",
    ),
    "negates": Words(
        r"not|no|never|without(?! loss)|drop\w*|remov\w+|relax\w*|\w+n['’]t"
        r"|rather than|instead of",
        "不再|去掉|不需|无需",
    ),
    # What it supposes is only a first case.
    "provisional": Words(
        r"(?:suppose|assume|consider|take) first|first,? (?:suppose|assume|consider|take)"
        r"|for now|for the (?:moment|time being)|temporarily|warm-?up|initially|to (?:begin|start)",
        "(?:先|暂时?)(?:假设|假定|设|考虑|令)",
    ),
    # An equation of functions holds only there.
    "at_a_point": Words("intersections?|(?:at the|fixed) point", "交点|不动点"),
    "differentiates": Words("differentiat(?:e|ing|ion)|taking (?:the )?derivatives?", "求导"),
    # The name of a classical inequality hides no hypothesis.
    "named_bound": Words(r"(?:[\w-]+['’]s|[\w-]+-\w+|triangle) inequality(?: states that)?"),
    "couples": Words(r"correlated|dependent(?! (?:variable|on))", "不独立"),
    "other_numbers": Words(
        r"in (?:binary|octal|hexadecimal|base|degrees|percent|floating[- ]point)|integer division"
        r"|to the nearest",
        "浮点运算|[二八]进制|十六进制|整除|角度制",
    ),
    "asks": Words(
        r"true or false|which of the following|prove or disprove",
        "判断.*(?:正误|对错|是否)|下列.*正确的",
    ),
    "inexact": Words(
        r"approximat\w+(?! errors?)|up to|roughly|"
        r"(?:first|second|leading)[- ]order(?! (?:optimality|conditions?|system|plant|ode|linear))"
        r"|round(?:ed|ing)|(?:ignor|neglect|drop|omit|discard)\w* (?:\w+ ){0,3}"
        r"(?:terms?|constants?|factors?)|in the limit|proportional|lineariz\w+|taylor",
        "近似|约为|约等于|忽略|省略|保留|四舍五入|略去",
        "近似",
    ),
    "zeroes": Words(
        r"(?:set|sets|setting|equat(?:e|ing)|put(?:ting)?)(?= [^.]{0,80}to (?:zero|0|#))|vanish\w*"
        r"|stationar(?:y(?= (?:points?|conditions?|with respect))|y(?![a-z ])|ity)"
        r"|first[- ]order (?:optimality )?conditions?|critical points?"
        r"|(?:gradient|derivative)s? (?:is|are|must be|equals?) zero"
        r"|lagrange multipliers?|kkt",
        "(?:为|等于) ?(?:零|0|#(?= ?[，,得]))|置零|拉格朗日乘[子数]",
    ),
    "optimises": Words(
        r"(?:gradient|derivative|differentia|minim|maxim|optim|partial|critical|stationar)\w*"
        r"|first[- ]order|lagrang\w+|kkt",
        "导|梯度|极[大小值]|最[大小优]|拉格朗日",
    ),
    "solves": Words(
        r"solv(?:e|es|ed|ing)|solutions?(?! ?[.:：(]|$)|roots?(?! mean)(?<!square root)"
        r"|rearrang\w+|isolating",
        "解得|解为|解出|求解|的解",
    ),
    "rests": Words(r"steady[- ]state|equilibrium|terminal (?:velocity|speed)", "稳态|平衡[点态]"),
    "guesses": Words(
        r"try|trial|guess\w*|ansatz|of the form|homogeneous|start(?:s|ing)? (?:from|at|with)"
        r"|initiali[sz]\w+|balanc\w+|heuristic\w*",
        "试探|猜|齐次|初值|初始|形如",
    ),
    "optimum": Words(
        r"(?:minim|maxim|optim)(?:i[sz]\w+|um|a|al)|mle|map estimat\w+|stationar\w+ point"
        r"|smallest|largest|best|peaks"
        r"|first[- ]order conditions?|likelihood equations?|setting #"
        r"|(?:gradient|derivative|score)s?(?= [^.]{0,60}(?:to (?:zero|0|#)|vanish))",
        "极[大小值]|最[大小优]|(?:导数?|梯度).{0,12}[为等]于? ?(?:零|0|#)",
    ),
    "equation": Words(
        r"equations?(?! *(?:\\eqref|\\ref|\(?\d))|system|constraints?|conditions?"
        r"|if and only if|iff|subject to|s\.t\.?",
        "方程|约束|条件|当且仅当|特征值问题",
        "方程式",
    ),
    "holds_fixed": Words(
        r"(?:treat|regard|hold|held|keep|kept)\w* (?:\w+ |# ){0,4}(?:constant|fixed)s?"
        r"|stop\w*[- ](?:the )?gradient|detach\w*|frozen|freez\w+|at (?:fixed|constant) #"
        r"|^for constant #|no gradients?|not differentiated|explicit partial"
        r"|(?:ignor|neglect)\w+ the dependence",
        "(?:视为|看作|看成|当作)常[数量]|固定|不求导",
    ),
    "supposes": Words(r"assum(?:e|ing)|suppos(?:e|ing)", "假设|假定"),
    "opens_supposing": Words("^(?:suppose|assume)", "^假设"),
    "introduces": Words(r"let|for (?:all|any|every)", "设"),
    "turns": Words("now|next|case", "现在"),
    "replaces": Words("instead|conversely|otherwise|other hand|alternatively", "反之|反过来|改为"),
    "otherwise": Words("^(?:otherwise|if not)", "^否则"),
    "null": Words("null hypothesis|under the null", "[原零]假设"),
    "alternative": Words(
        "under (?:the|an) alternative|alternative hypothesis|null(?: hypothesis)? is false",
        "备择假设",
    ),
    "adds": Words(
        r"also|further(?:more)?|additionally|in addition|moreover|as well|constraints?",
        "再|还|进一步|约束",
    ),
    # What it supposes is not supposed by the sentences after it.
    "aside": Words(
        r"^\(.*|footnote:|caption:|sometimes|in practice(?!,? we (?:comp|form|solve))|experiments?"
        r"|(?:many|most|some|other|previous|prior|earlier|existing|classical) (?:\w+ )?"
        r"(?:authors|(?:text)?books|texts|works?|papers|analyses|approaches|treatments|people)",
        "有时|通常|实验|(?:有些|许多|以往的?)(?:作者|教材|文献|工作)",
    ),
    "example": Words(
        r"for (?:example|instance)|e\.g\.?|in particular|special case",
        "例如|比如|特别地",
        "特に|例えば",
    ),
    "blanket": Words(
        r"(?:all|every) (?:\w+ )?(?:matri\w+|vectors?)[^,]* (?:is|are)", "所有(?:矩阵|向量)"
    ),
    "distribution": Words(r"gaussian|normal(?! eq)|distribut\w+", "高斯|正态|分布"),
    "probability": Words(
        r"expect(?:ation|ed value)s?|random|(?:co)?variances?|probabilit\w+|densit(?:y|ies)"
        r"|mass functions?|pmfs?",
        "期望|随机|方差|概率|服从",
    ),
    "noise": Words("noise|disturbance|error term|models?", "噪声|误差项|模型"),
    "standard": Words(
        r"euclidean|frobenius|kronecker|hadamard|(?:entry|element)-?wise product|standard|usual"
        r"|dot product|determinant",
        "欧几里得|欧氏|克罗内克|行列式",
    ),
    "not_real": Words(
        r"quaternions?|roots? of unity"
        r"|permutations?(?! matri)|dual numbers?|(?<=be )(?:subspaces|sets|strings|words)"
        r"|(?:banach|hilbert|normed|metric|inner[- ]product) spaces?"
        r"|(?:in|of) (?:a|an|the|some|any) (?:\w+ )?(?:group|ring|field|algebra)",
        "四元数|群的?元素",
    ),
    "complex": Words(
        r"complex(?![- ]+(?:model|func|prob|sys|than|and|to))|hermitian|unitary|imaginary",
        "复(?=矩阵|向量|数|值)|埃尔米特|酉|虚数",
    ),
    "constrained": Words(r"subject to|s\.t\.?|such that|constraints?|among|over all", "约束|使得"),
    "exists": Words(
        r"for (?:some|a suitable|at least one)|there (?:exists?|is|are)"
        r"|(?:one|a|a particular) solution",
        "存在|某个",
    ),
    "for_all": Words(r"for (?:all|any|every)|every|always", "对于?(?:所有|任意|每个)|恒有"),
    "respectively": Words("respectively", "分别", "それぞれ"),
    "throughout": Words(
        "throughout|from now on|henceforth|in what follows|hereafter", "以下|下文|本文"
    ),
    "general": Words(
        r"in general|general case|for (?:an? )?(?:general|arbitrary|other|larger)|arbitrary"
        r"|(?:both|all) cases|either case|for (?:every|any|all)(?! #)",
        "一般",
    ),
}
# What a text announces of its notation. Each adds a reading, or gives a notation another meaning.
CONVENTIONS = {
    "numerator": Words(
        r"numerator[- ]layout|jacobian (?:layout|formulation)"
        r"|(?:gradient|derivative)s? (?:is|are|as) (?:a )?row",
        "分子布局",
    ),
    "denominator": Words(r"denominator[- ]layout", "分母布局"),
    "rows": Words(r"vectors (?:\w+ ){0,4}(?:are|as|be) row[- ]vectors", "向量[均都]?[为是]行向量"),
    "row_major": Words(r"row[- ]major|stack(?:s|ing)? (?:the )?rows", "按行(?:展开|拉直|堆叠)"),
    "broadcast": Words(
        r"broadcast\w*|(?:entry|element|component)[- ]?wise(?! product)", "广播|逐元素|按元素"
    ),
    "log": Words(r"log\w* (?:\w+ ){0,3}base[- ](?:2|two|10|ten|#)", "为底"),
    "entropy": Words("entrop(?:y|ies)|mutual information", "熵|互信息"),
    "improper": Words(
        r"un-?normali[sz]ed|improper|proposal|transition kernel", "未归一化|非归一化"
    ),
    "convolution": Words("convolutions?|convolv\\w+|impulse responses?", "卷积"),
    "inner_product": Words("(?:inner|scalar)[- ]products?", "内积"),
    "adjoint": Words("(?:conjugate|hermitian) transpose|adjoint", "共轭转置"),
    "digamma": Words("digamma"),
    "matrix_exponential": Words("matrix exponentials?|exponential of a matrix", "矩阵指数"),
    "einstein": Words("einstein|summation convention|repeated indices", "爱因斯坦求和"),
    "not_real": Words(
        r"work(?:ing)? (?:over|in) (?:#|(?:a|an|the) (?:\w+ )?(?:field|ring|group))|modulo"
        r"|(?:matrices|vectors|scalars|entries) (?:\w+ ){0,4}are complex"
        # Small letters that do not commute.
        r"|anti-?commut\w+|fermion\w*|grassmann (?:numbers?|variables?)|clifford algebras?"
        r"|dirac(?:['’]s)? (?:equation|matrices|spinors?)|gamma matrices",
        "所有[^，。]*复(?:矩阵|向量|数)|模 ?#|有限域",
    ),
}
# "Positive definite" of a matrix that "need not be symmetric" says less than it does here.
UNSYMMETRIC_DEFINITE = re.compile(
    r"definite.*\bnot (?:\w+ ){0,2}symmetric|正定.*不(?:要求|一定)对称"
)
# Words that speak of an earlier hypothesis, and what comes before them when they only invoke it.
HYPOTHESIS_NOUN = re.compile(
    pattern(
        Words(
            r"(?:assumption|restriction|hypothesis|requirement)s?(?! *[\d\\(:])",
            "(?<=[性个该的])假设",
        )
    )
)
INVOKES = re.compile(
    pattern(
        Words(
            r"by|since|because|as|us(?:e|ed|es|ing)|under|from|with|due|thanks|given|recall|note",
            "由|因|根据|利用|在|注意",
        )
    )
)
# After these, a clause says what may not be so, or is still to be shown.
HEDGES = re.compile(
    "(?:"
    + pattern(
        Words(
            r"not|no|never|nothing|\w+n['’]t|unlike|claim|prove|show|verify|check|conjecture",
            "无法|不能|[要欲求]证|证明",
        )
    )
    + r")(?:(?!\b(?:let|if|suppose|assume|and|but|then)\b|[;；则]).)*$"
)
# In a case that is put in words, these set it against the one before.
CONTRASTS = re.compile(
    pattern(
        Words(
            r"not|no|non|\w+n['’]t|full(?![- ](?:col|row|rank))|dense|opposite|remaining", "[不非]"
        )
    )
)
LACKS_A_PROPERTY = re.compile(r"(?:\bnon-?|\ba(?=symm)|非)(?:symmetr|ortho|commut|对称|正交|正定)")
# Between two cases in one sentence, and the words that open the first.
NEXT_CASE = re.compile(
    r"\s*(?:[;；]\s*|[,，]\s*(?=and |but |wh|[而否反若当如]))(?:(?:and|but|while|whereas) |而)?(?="
    + pattern(Words("if|when|for(?! all| any| e)|otherwise", "否则|反之|若|当|如果"))
    + r")(?!\w+,? (?:also|moreover|further|in addition))"
)
FIRST_CASE = re.compile(pattern(Words("^(?:if|when|for(?! all| any| e))", "^(?:若|当|如果)")))
# Each suggests a plain assumption, even where it is said of no symbol that we can find.
HINTS = {
    "symmetric": Words(r"symmetr\w+(?! part)", "对称", "対称"),
    "orthogonal": Words(r"ortho(?:gonal|normal)\w*", "正交"),
    "definite": Words(r"definite(?:ness)?", "正定"),
    "commute": Words(r"commut(?!ator)\w+", "可交换"),
    "positive": Words(r"non-?negative(?![- ]def)|positive(?![- ](?:semi|def))", "非负|正实?数"),
}
# A clause that confines a claim to some case, and the words in one that confine nothing.
CONFINES = re.compile(
    pattern(
        Words(
            r"(?:^|(?<=[,;] ))(?:for|at|in(?= [a-z -]* (?:case|limit|regime))|under|near)"
            r"|if|when|whenever|provided|as long as|assum(?:e|ing)|suppos(?:e|ing)",
            "假设|假定|如果|若|当",
        )
    )
)
OF_SOLVING = Words(
    r"its|their|general|unique|exact|explicit|closed[- ]form"
    r"|(?:maximum )?likelihood|estimat(?:e|or)s?"
    r"|least[- ]squares|values?|points?|attained|achieved|occurs|over|work|separating|variables"
    r"|integrating|differentiating|setting|equating|zero|quadratic|formula|initial|conditions?",
    "通解|估计|似然|分离变量|积分",
)
CONFINES_NOTHING = re.compile(
    pattern(
        Words(
            r"all|any|every|each|an?|the|this|that|these|both|general|arbitrary|real|example"
            r"|square(?! case)"
            r"|instance|now|also|further|we|us|it|is|are|matri\w+|(?:column )?vectors?|scalars?"
            r"|numbers?"
            r"|case|cases|reference|completeness|simplicity|clarity|brevity|last|first|second"
            r"|term|side"
            r"|left|right|hand|numerator|denominator|gradient|derivative|proof|step|point|same"
            r"|reason|products|sums|transposes|traces|determinants",
            "所有|任意|一般|的|方阵|矩阵|向量|我们",
        )
    )
    + r"|[\W\d]"
)
EXPLAINS = re.compile(
    pattern(Words("here|this|that|the last|where|we used?", "这里|其中|上式|最后"))
)
JOINS = re.compile(r"[ ,，、]*(?:and(?: the [a-z-]+(?= $))?|和|与)? *")
PREDICATES = re.compile(" *(?:" + pattern(Words("be|is|are|lies?|denotes?|in", "均?[是为]")) + ")")
OR = re.compile(pattern(Words("or", "或者?")))
ONE_CASE = re.compile(
    pattern(Words(r"(?<!general )cases?|examples?|special|exercises?", "情形|情况|例"))
)
ITEM_LABEL = re.compile(r"^\(?(?:[a-z]|[ivx]{2,4}|\d\d?)\) ?")
NAMES_A_VALUE = re.compile(r"^(?! ?and ).*\bthe (?:[a-z-]+ ){1,3}(?:is|are) ?$")
LEADS_TO_A_FORMULA = re.compile(
    r"[,，] ?(?:(?:the|its|their) [^,]*\b(?:is|are|as|reads|says|equals)|其[^，]*[为是]) ?[:：]? ?$"
)
# A reason, or a property that the formula then spells out, in words alone.
REASON_IN_WORDS = re.compile(
    r"^(?:since|because) (?P<since>[^,]+), *$"
    r"|^(?P<clause>.+?),? (?:and )?(?:so|hence|therefore|thus|whence),? *$"
    r"|^(?P<said>(?:they are|it is) .+): *$"
    r"|^(?P<property>.+?),? (?:i\.e\.?|that is|which is to say|meaning|in other words),? *$"
)
BEFORE_A_CENTRE = re.compile(r"\b(?:cent(?:er|r)ed (?:at|on)|about|around) $")
REFERS_BACK = re.compile(pattern(Words("it|its|they|their|both|these|#")))
# A comma after which the clause before it has ended.
NEW_CLAUSE = re.compile(r"[,，] ?(?!and |or |with |且|并|或)[^,，]{4,}$")
NEW_SUBJECT = re.compile(r"[,;] (?=(?:we|so|but|then|which|let|assume|suppose) )")
LOOKS_BACK = re.compile(
    pattern(Words("however|but|unfortunately|this|that|it|alas", "但|然而|这|上式"))
)
SETS_THE_SCENE = re.compile(
    pattern(
        Words(
            r"notations?|set-?up|setting|preliminar\w+|problem|model|definitions?"
            r"|assumptions?|background|introduction|conventions?",
            "符号|记号|预备|背景|问题|模型",
        )
    )
)


# Words between two formulas that are as good as an arrow.
ARROWS = {
    r"\iff": Words(
        r"(?:holds )?(?:if and only if|iff)|(?:which )?is equivalent to", "当且仅当|等价于"
    ),
    r"\Rightarrow": Words(r"implies(?: that)?|(?:holds )?only if", "蕴含"),
}
# What follows a formula and limits it, and the part of that which only says "for each".
GUARD = re.compile(
    r"[ ,，(]*(?:"
    + pattern(Words("for|if|when|whenever|otherwise|provided|except", "对|当|若"))
    + ")"
)
FOR_EACH = re.compile(
    r"[ ,，(]*(?:"
    + pattern(Words("for(?: (?:all|each|every|any))?", "对于?(?:所有|任意|每个)?的?"))
    + ") ?$"
)
FOR_ALL = re.compile(
    pattern(Words("for (?:all|each|every|any)(?: [a-z-]+){0,3} ?(?=#)", "对于?(?:所有|任意|每个)"))
)
_WITH = (
    ",? (?:with|for|(?:corresponding|belonging) to|associated with)"
    "(?: the| an?)?(?: corresponding| associated)?"
)


def _with_roles(words: str) -> re.Pattern[str]:
    """Each `<role>` is a formula, perhaps after words that say what it is."""
    adjective = f"(?:real|square|symmetric|positive|(?:semi)?definite|invertible|{FORMULA})"
    what = f"(?:(?:the|an?) (?:{adjective} )*matrix )?"
    words = words.replace(" of <matrix>", f" of {what}<matrix>")
    return re.compile(re.sub("(?<!P)<([a-z]+)>", rf"(?P<\1>{FORMULA})", words))


EIGENPAIRS = [
    _with_roles(each)
    for each in (
        rf"<vector> (?:is|be) an? (?:unit )?eigenvector of <matrix>{_WITH}"
        " (?:real )?eigenvalue <value>",
        rf"<value> (?:is|be) an eigenvalue of <matrix>{_WITH} (?:unit )?eigenvector <vector>",
        "<vector> ?[是为] ?<matrix> ?的?(?:属于|对应于?)特征值 ?<value> ?的特征向量",
    )
]
EIGEN_WORDS = re.compile("[a-z]+|[^ ]")
# What is said of a distribution. Earlier entries win.
_THE = "(?:the (?:[a-z-]+ ){1,4})?"  # what it is, before a symbol
_GIVEN = f"(?:,? (?:given|conditional on|conditioned on) {_THE}#(?: and #)?)?"
_HAVING = "(?:(?<=with )|(?<=has )|(?<=have )|(?<=having )|(?<=and )|(?<=of )|(?<=, ))"
_EACH = "#(?:(?:,|,? and) #(?=[ ,.]*(?:$|and [a-z]|respectively)))*(?! of)"
LAW_NAMES = {
    "standard": Words("standard (?:normal|gaussian)", "标准正态"),
    "normal": Words("normal(?:ly)?|gaussian", "正态|高斯"),
    "poisson": Words("poisson", "泊松"),
    "bernoulli": Words("bernoulli", "伯努利|两点"),
    "binomial": Words("(?<!negative )binomial(?:ly)?", "(?<!负)二项"),
    "geometric": Words("geometric(?:ally)?", "(?<!超)几何"),
    "exponential": Words("exponential(?:ly)?", "指数"),
    "uniform": Words("(?<!discrete )uniform(?:ly)?", "均匀"),
    "beta": Words("beta"),
}
_NAMED = "|".join(each.english for each in LAW_NAMES.values())
_NAMED_IN_CHINESE = "|".join(filter(None, (each.chinese for each in LAW_NAMES.values())))
_VARIATE = "(?: distribut(?:ed|ion)| random variables?)"
_PARAMETERS = (
    "with (?:parameters?|rate|(?:success )?probability) #(?: and #(?=[,.]|$))?"
    "|with (?:zero mean|mean zero) and variance #"
    "|with mean #(?: and variance #|(?! and))|(?:on|over) (?:the interval )?#"
)
LAWS = {
    "named": Words(
        rf"(?:(?:follows?|ha(?:s|ve)) (?:an?|the) )?(?:{_NAMED}){_VARIATE}? (?:{_PARAMETERS})"
        rf"|(?:follows? the )?standard (?:normal|gaussian){_VARIATE}?"
        r"(?! (?:vec|dens|cdf|pdf|dist|func|cum|quant))"
        r"|(?:follows?|ha(?:s|ve))(?: an?| the)? #(?= distribution)|(?:distributed as|follows?) #",
        rf"服从(?:参数为 ?#(?: ?[,，和] ?#)? ?的|(?:区间)? ?# ?上的)?"
        rf"(?:{_NAMED_IN_CHINESE})分布(?: ?#)?|服从 ?#",
    ),
    "mean": Words(
        r"zero[- ]means?"
        rf"|{_HAVING}(?:an? |common )?(?:mean|expectation|expected value)s?(?: vector)?"
        rf" (?:zero|{_EACH})",
        "零均值|(?:均值|期望)均?为 ?(?:#|零)",
    ),
    "variance": Words(
        rf"unit variances?|{_HAVING}(?:an? |common |constant |known |(?:positive[- ]definite) )*"
        rf"(?:variances?|covariance(?: matrix)?) {_EACH}",
        "(?:方差|协方差(?:矩阵)?)均?为 ?#",
    ),
    "deviation": Words(rf"{_HAVING}standard deviations? {_EACH}", "标准差均?为 ?#"),
    "correlation": Words(rf"{_HAVING}correlation(?: coefficient)? #", "相关系数为 ?#"),
    "uncorrelated": Words(
        "(?:pairwise |mutually )?uncorrelated"
        "(?! with (?:#|the|each|all|any)| given| compon| entr| elem)",
        "(?:两两)?不相关",
    ),
    "disjoint": Words("(?:pairwise )?disjoint(?! from| with)|mutually exclusive", "互斥|互不相容"),
    "iid": Words(
        r"i\.?i\.?d\.?|independent(?:ly)?,? (?:and )?identically distributed"
        r"|independent (?:draws|copies|samples)|a random sample",
        "独立同分布",
    ),
    "alike": Words("identically distributed", "同分布"),
    "independent_of": Words(rf"(?:conditionally )?independent of #(?: and #)?{_GIVEN}"),
    "independent": Words(
        r"(?<!linearly )(?<!affinely )(?<!pairwise )(?:mutually |conditionally |statistically )?"
        rf"independent(?! of| variables?| (?:entries|components|elements|rows|columns)){_GIVEN}",
        "(?<!线性)(?:相互)?独立",
    ),
}
# Words that leave such a phrase its usual meaning, and words before it that take that away.
BESIDE_A_LAW = Words(
    r"gaussian|normal(?:ly)?|distribut\w+|errors?|draws?|drawn|trials?|copies|terms|variance"
    r"|sequence of|from(?= #| an? | the )|(?:of )?(?:each|one an)other"
    r"|such|we|it|they|them|say|its|minimi[sz]er|in #|of #|to #|together"
)
EVENTS = re.compile(pattern(Words("events", "事件")))
BY_ITS_MEAN = re.compile("with mean")
BY_ITS_RATE = re.compile("with rate")
ALTERS_A_LAW = re.compile(pattern(Words("approximately|asymptotically|truncated", "近似")))
OWN_DENSITY = re.compile(pattern(Words("density|pdf|discrete", "密度")))
# Words that make a phrase speak of something that is only made from a symbol, or deny it.
OF_ANOTHER = re.compile(
    r"(?:\b(?:sum|product|difference|ratio|square|root|log|logarithm|inverse|error|m(?:ax|in)imum)"
    r" (?:of|in)|given|neither|nor|hypothesis that) $"
)
NARROWS_A_LAW = re.compile(",? (?:conditioned|restricted|truncated|taking|shifted)")
ITS_OTHER = re.compile(" ?的(?:对数|平方|和|差|积|倒数|误差)")
OTHER_SPREADS = re.compile(
    pattern(Words("(?:scale|standard deviation|precision) #", "标准差|精度"))
)
CONDITIONS = re.compile(pattern(Words("(?:given|conditional on|conditioned on) #,|approximately")))
GIVEN = re.compile(pattern(Words("given|conditional on|conditioned on")))
NEGATED_NEXT = re.compile(r"(?:\bnot?|n['’]t|不)(?: \w+){0,2} ?$")
# What may stand between an adjective and its symbol.
ATTRIBUTE = re.compile(
    r"(?:[ ,]|random|real|gaussian|normal|noises?|variables?|vectors?|[的随机变量])*"
)
# The variable in which something is constant, or proportional.
VARIES = re.compile(
    pattern(
        Words(
            r"(?:function of|depend(?:s|ing|ent)? on|independent of|free of|involving"
            r"|with respect to|(?:terms?|constant) in)(?: the(?: [a-z]+){1,2})? "
            r"#(?:(?:,|,? and) #(?=[,.;:]| and))*",
            "[与和] ?#(?= ?无关)|关于 ?#",
        )
    )
)
# What is said of a function of one point, with the modulus if there is one.
CURVATURES = {
    "strongly_convex": Words(
        "#-strongly[- ]convex|strongly[- ]convex with (?:parameter|modulus|constant) #", "#-?强凸"
    ),
    "lipschitz_smooth": Words(
        "#-smooth|#-lipschitz(?: continuous)? gradients?|smooth with (?:parameter|constant) #",
        "#-?光滑",
    ),
    "convex": Words(
        r"(?<!non-)(?<!quasi-)(?<!log-)(?:strictly )?convex(?! (?:set|hull|comb|con))",
        "(?<![非拟])凸(?=函数)",
    ),
    "concave": Words(r"(?<!non-)(?<!quasi-)(?<!log-)(?:strictly )?concave", "凹(?=函数)"),
}
DEPENDS = re.compile(
    rf"(?P<subject>{FORMULA})(?:[a-z ,'’-]{{0,50}}?\b(?:depend(?:s|ing)?|var(?:y|ies))"
    r"(?: [a-z]+ly)? (?:on|with) "
    r"(?:(?:the|an?) (?:[a-z]+ ){1,2})?| ?(?:随着?|依赖于|取决于)\w{0,4} ?)"
    rf"(?P<variable>{FORMULA})"
)
NAMES = re.compile(r"(?:\b(?:denot|writ|defin)\w+ (?:[^.]* )?(?:as|by)|记[为作]) *$")
ORDINAL = re.compile(r"-?th\b")
EXTREMES = re.compile(rf"\b(small|large) ({FORMULA})")
MINIMISER = re.compile(
    rf"(?P<after>{FORMULA}) (?:be|is|denotes?) (?:its|an?|the) (?:unique |global )*minimi[sz]er"
    rf"(?! of (?!{FORMULA}))|with (?:an? )?(?:unique |global )*minimi[sz]er (?P<before>{FORMULA})"
)
CONSTRAINS = re.compile(pattern(Words(r"over|subject to|s\.t\.?|constrain\w+|sets?|domain")))
IMAGINARY_UNIT = re.compile(pattern(Words("imaginary unit", "虚数单位")))
SPECTRA = [
    _with_roles(each)
    for each in (
        "<matrix> (?:(?:be|is) [a-z ,-]+ )?(?:has|have|with) "
        "(?P<kind>singular |eigen)values <values>",
        "<values> (?:be|are|denote) the (?P<kind>singular |eigen)values of <matrix>",
        "<matrix> ?的(?:全部)?(?P<kind>特征|奇异)值为 ?<values>",
    )
]
# Names for an equation that factorises a matrix.
DECOMPOSITIONS = {
    "svd": Words(r"svd|singular[- ]value decomposition", "奇异值分解"),
    "qr": Words("qr"),
    "cholesky": Words("cholesky"),
    "spectral": Words(
        r"(?:eigen(?:value )?|spectral )-?decomposition|diagonali[sz]ation", "特征值?分解|谱分解"
    ),
}
THIN = re.compile(pattern(Words("thin|reduced|compact|economy(?:-size)?|skinny", "紧|约化")))
OTHER_DECOMPOSITIONS = re.compile(
    pattern(
        Words(
            "full(?![- ](?:col|row|rank))|truncated|generali[sz]ed|(?:in)?complete"
            "|approximate|randomi[sz]ed",
            "截断|广义|完全",
        )
    )
)
CROSS_PRODUCT = re.compile(
    pattern(
        Words(
            "(?:cross|vector)[- ]products?|torques?|angular momentum|lorentz",
            "叉[乘积]|力矩|角动量",
        )
    )
)
COMMUTATOR = re.compile(pattern(Words("commutators?|lie brackets?", "对易|交换子")))
PRIME_TRANSPOSES = re.compile(
    r"(?:prime|apostrophe)[^.]{0,60}transpos|transpos[^.]{0,60}prime|撇[^。]*转置"
)
LEAD_IN = scanner(
    {
        "statement": Words(
            r"theorem|lemma|proposition|corollary|example|exercise", "定理|引理|命题|推论"
        ),
        "convention": Words(r"definition|notation|assumption|convention", "定义"),
        "case": Words("case", "情形|情况"),
        "proof": Words(r"proof", "证明", "証明"),
    }
)

# How symbols are described. Longer phrases come before the words in them.
DESCRIPTIONS = {
    "by_size": Words(r"#[- ]by[- ]#", "#行#列"),
    "length": Words(
        r"#[- ]?dimensional|(?:length|dimension|size|order|shape|dimensions|dimensionality) #"
        r"|#(?=-vector)",
        "# ?[维阶]",
        "#次元|#次(?=の|正方|行列)",
    ),
    "rank": Words(r"rank[- ](?:#|one|\d+)", "秩为 ?#"),
    "named_lines": Words(r"(?:columns|rows) (?:are )?#"),
    "complex": Words("complex(?![- ]conj)(?:-valued| values)?", "复(?=矩阵|向量|数|值)"),
    # Functions that are complex without a word.
    "spectrum": Words(
        "fourier transforms?|dt?ft|frequency responses?|wave ?functions?",
        "傅[里立]叶变换|频率响应|波函数",
    ),
    "improper": Words("un-?normali[sz]ed|improper", "[未非]归一化"),
    "hermitian": Words("(?<!skew-)(?<!anti-)hermitian(?! (?:transp|conj))", "埃尔米特|hermite"),
    "unitary": Words("unitary", "酉"),
    "event": Words("events?", "(?:随机)?事件"),
    "density": Words(
        "(?:probability )?(?:densit(?:y|ies)(?: functions?)?|mass functions?)|pdfs?|pmfs?",
        "(?:概率)?密度(?:函数)?",
    ),
    # These only make an expectation exist, which a proof takes for granted and says so.
    "integrable": Words(
        r"(?:of |with )?finite (?:(?:first|second|third|fourth) )?(?:moments?|means?|variances?)"
        r"|(?:square[- ])?integrable|bounded(?= (?:random|measurable|function))|measurable|discrete"
        r"|(?:on|in) (?:a|the same) (?:probability space|finite set)|taking finitely many values",
        "方差有限的?",
    ),
    "even": Words("even(?! (?:if|though|when|for|with|more))", "偶(?=数)"),
    "odd": Words("odd", "奇(?=数)"),
    "ones": Words(r"all[- ]ones|vector of (?:all )?ones", "全 ?1|全一"),
    "sigmoid": Words(r"(?:logistic )?sigmoid|logistic(?= function)"),
    "isometry": Words(
        r"(?:rotation|permutation|reflection)(?= matri)", "旋转(?=矩阵)|置换(?=矩阵)"
    ),
    "noise": Words(r"noises?|disturbances?|error terms?", "噪声|误差项"),
    "singular": Words(
        r"singular(?! v)|no[nt][- ]?invertible|nilpotent|(?:an? )?zero eigenvalue",
        "奇异(?![值向])|不可逆",
    ),
    "deficient": Words("rank[- ]deficient|linearly dependent columns", "降秩"),
    "negation": Words(r"not|non|no|neither|nor|never", "不一定|不必|未必|不|非(?![奇负零])"),
    "exception": Words(r"except|almost|nearly|but|or", "除|或"),
    "skew": Words(r"(?:skew|anti)[- ]?symmetric", "反对称", "交代"),
    "semidefinite": Words(
        r"(?:positive[- ]semi[- ]?|non-?negative[- ])definite|psd", "半正定", "半正定値"
    ),
    "negative_semidefinite": Words(r"negative[- ]semi[- ]?definite", "半负定"),
    "negative_definite": Words(r"negative[- ]definite", "负定"),
    "definite": Words(r"positive[- ]definite|spd|precision(?= matri)", "正定値?"),
    "covariance": Words(r"(?<!cross-)(?<!cross )(?:covariance|correlation)s?", "协方差", "共分散"),
    "symmetric": Words(r"symmetric", "对称", "対称"),
    "invertible": Words(r"invertible|non-?singular", "可逆|非奇异", "正則"),
    "column_rank": Words(r"full[- ]column[- ]rank|linearly independent columns", "列满秩"),
    "row_rank": Words(r"full[- ]row[- ]rank|linearly independent rows", "行满秩"),
    "full_rank": Words(r"full[- ]rank", "满秩"),
    "orthonormal_columns": Words(
        r"orthonormal columns|columns are orthonormal", "列正交|列标准正交"
    ),
    "orthonormal_rows": Words(r"orthonormal rows|rows are orthonormal", "行正交"),
    "projector": Words(r"orthogonal project(?:ion|or)s?", "正交投影"),
    "orthonormal": Words(r"orthonormal(?! (?:to|columns|rows))", "标准正交|单位正交"),
    "orthogonal": Words(
        r"(?:mutually |pairwise )?orthogonal(?! (?:to|columns|rows))", "正交", "直交"
    ),
    "idempotent": Words(r"idempotent", "幂等"),
    "positive_diagonal": Words(
        "(?:strictly )?positive diagonal(?: entries| elements)?(?! matri)",
        "对角线?元素?[均都]?为正",
    ),
    "diagonal": Words(r"diagonal(?! (?:of|entr|element|block))", "对角", "対角"),
    "upper": Words(r"upper[- ]triangular", "上三角"),
    "lower": Words(r"lower[- ]triangular", "下三角"),
    "commute": Words(r"commute|commuting", "可交换"),
    "nonnegative": Words(r"non-?negative", "非负"),
    "nonzero": Words(r"non-?zero", "非零"),
    "positive": Words(r"(?:strictly )?positive", "正(?=实?数|整数)"),
    "negative": Words(r"(?:strictly )?negative", "负(?=实?数|整数)"),
    "identity": Words(r"identity", "单位(?=矩?阵)", "単位(?=行列)"),
    "unit": Words(r"unit(?= vector)|unit (?:length|norm)", "单位(?=向量)"),
    "mean": Words(r"(?:sample|arithmetic) means?|means?|averages?", "样本均值|平均值|均值"),
    "square": Words(r"square(?! root)", "方阵", "正方"),
    "row": Words(r"row[- ]vectors?|(?<=as a )row", "行向量", "横ベクトル"),
    "vector": Words(r"(?:column[- ])?vectors?", "列?向量", "縦?ベクトル"),
    "matrix": Words(r"matrix|matrices|operators?", "矩阵|阵", "行列"),
    "integer": Words(r"integers?", "整数"),
    "scalar": Words(r"scalars?|(?:real )?numbers?(?! of)|reals", "标量|实数", "実数"),
    "constant": Words("constants?", "常数", "定数"),
    "fixed": Words("fixed(?![- ]point)|deterministic|non-?random"),
    "function": Words(r"functions?|maps?|mappings?|depends? on", "函数|映射", "関数"),
    "smooth": Words(
        r"(?:twice |continuously )*differentiable|smooth"
        r"|continuous(?! random)(?: on #| on the real line)?",
        "可微|可导|光滑|连续",
    ),
    "arbitrary": Words("arbitrary|general|generic"),
    "random": Words("random(?: variables?)?|estimators?", "随机(?:变量)?|估计量"),
    "real": Words("real(?:-valued)?(?! (?:line|part))", "实(?!数)", "実(?!数)"),
    "verb": Words(
        r"be|is|are|has|have|having|being|denotes?|represents?|which is|takes?(?= complex)",
        "分别[是为]|[都还也又]是|均为|是|为|表示",
        "は|を|が",
    ),
    "article": Words(
        r"a|an|the|any|some|every|all|each|two|three|this|these|our", "一个|两个|任何|所有"
    ),
    "and": Words(r"and|as well as", "和|与|及|、|且", "と(?=#)"),
    "preposition": Words(
        r"of|for|to|in|on|between|by|from|at|across|into|about|whose|with respect to", "的", "の"
    ),
    # Words that say nothing about a value.
    "filler": Words(
        r"valued|given|known|unknown"
        r"|also|both|now|again|still|respectively|necessarily|assumed|entries|elements"
        r"|components|columns|rows|with|as|above|before|smaller|larger|greater|higher"
        r"|lower|new|another|other|same|compatible"
        r"|conformable|appropriate|suitable|sizes?|dimensions|rectangular|thus|therefore|itself"
        r"|that|need|may|chapter|section|appendix|paper|article|lecture|book"
        r"|kronecker delta|square root|which|convexity|smoothness|linearity",
        "上|任意|给定|某个|均|都|也|还|又",
        "[ぁ-ん]",
    ),
    # Words that name a role. One may go with a sign, but with no structure such as symmetry.
    "role": Words(
        r"data|design|weights?|parameters?|coefficients?|features?|inputs?|targets?"
        r"|labels?"
        r"|responses?|observations?|observed|measured|measurements?|samples?|points?|predictors?"
        r"|regressors?|regression|regulari[sz]ation|tuning|penalty|bias|intercept|variables?"
        r"|training|state|control|step|learning|rate|number|prices|quantities|values?"
        r"|independent|dependent|system|model|signal|direction|offset|right-hand|side|time|index"
        r"|linear|class(?:es)?|gain|examples?|instances?|primal|dual|multipliers?|hidden|latent"
        r"|outputs?|layers?|batch|test|initial|reference|embeddings?|quer(?:y|ies)|keys?|images?"
        r"|dictionary|sensing|loadings?|hyperparameters?|temperature|threshold|discount|rewards?"
        r"|prior|posterior|innovation|position|velocity|portfolio|iterate|current|loss|objective|augmented",
        "数据|权重|参数|系数|特征(?![值向])|输入|标签|样本|变量|偏置|设计|观测|增益|输出|训练|状态|控制|步长|学习率|乘子|正则化",
        "計画",
    ),
}
