"""The words, in English and Chinese, that show what a sentence is for."""

from __future__ import annotations

import re
from typing import Literal

from orgmem.records.kinds import Category

Role = Literal["cause", "prevention", "fix", "decision", "failure", "success", "rule", "fact", "aside", "other"]


def _cue(*patterns: str) -> re.Pattern[str]:
    """Compile a pattern of cue words.

    Word boundaries are ASCII ones, so that an English word between Chinese ones is found.
    """
    return re.compile("|".join(patterns), re.IGNORECASE | re.ASCII)


_CLAUSE = r"(?:^|[,;:，；：] ?|\b(?:so|and|but|please) )"
BECAUSE = _cue(
    r",? \b(?:because(?: of)?|due to|(?:was )?caused by) ", r"[，,] ?(?:是?因为|是?由于|(?:根本)?原因是|根因是)"
)
CAUSE_LABEL = _cue(
    r"^(?:the )?(?:root )?(?:cause|reason)(?: was| is|:)(?: that)? ", r"^(?:根本原因|根因|原因)(?:是|在于|[:：])[:： ]?"
)
PREVENTION_LABEL = _cue(r"^(?:prevention|lesson|takeaway|action item)s?: ", r"^(?:预防|改进|教训)(?:措施)?[:：] ?")
_CAUSE = _cue(
    CAUSE_LABEL.pattern,
    r"\b(?:root cause|caused|turn(?:s|ed) out|the (?:cause|culprit|reason|problem|issue|bug) (?:was|is)|traced it)\b",
    r"^(?:(?:it|that|this)(?:['’]s| is| was| happen\w+| fail\w+)? )?(?:because|due to)\b",
    r"根因|根本原因|原因(?:是|在于)|原来是|发现是|定位到|问题(?:出在|在于)|^(?:这?是)?(?:因为|由于)|是.{2,40}(?:导致|引起|造成)的",
)
_PREVENTION = _cue(
    PREVENTION_LABEL.pattern,
    r"\b(?:to (?:prevent|avoid) (?:this|that|it|a repeat)|from now on|next time|going forward"
    r"|in (?:the )?future|we now)\b",
    r"以后|今后|下次|为了?(?:避免|防止)|后续[要需应]",
)
_FIX = _cue(
    r"\b(?:fixed|resolved|solved|mitigated) (?:it|this|that|by|with)\b|\b(?:rolled back|reverted|the fix (?:was|is))\b",
    r"^(?:fix|solution|resolution|workaround):|(?:解决|修复|恢复|回滚)了|已(?:经)?(?:解决|修复|恢复)|后(?:恢复|解决)|就好了",
    r"^(?:解决|修复)(?:办法|方法|方案)?[是:：]",
)
_DECISION = _cue(
    r"\b(?:decided|agreed (?:to|on|that)|we chose|settled on|(?:let['’]s|we['’]ll"
    r"|we will) (?:go with|use|switch to))\b",
    r"^decision:|\bwe(?:['’]re| are) going with\b|决定|选定|最终(?:选|采用)|敲定|决策[:：]",
)
_ORDER = _cue(
    _CLAUSE + r"(?:never|always|do not|don['’]t|avoid|prefer|make sure|remember (?:to|that)|be sure to|only use)\b",
    r"^(?:use|keep|rule:)\s|\b(?:must|should(?:n['’]t)?|(?:is|are) (?:forbidden|required|not allowed))\b",
    r"\bwe (?:never|always|only)\b|\banti-?pattern\b",
    r"禁止|严禁|必须|务必|(?<!要)不要|不得(?!不)|不允许|不准|千万|一定要|切勿|一律|避免|尽量|优先|记得|记住|建议|应该(?!是)|应当|只能|不能超过",
)
_FAILURE = _cue(
    r"\b(?:(?<!that )failed|failing|died|broke|crash(?:ed|ing)|hung|timed out|timing out|(?:went|was|were"
    r"|is) down|outage|incident)\b",
    r"\b(?:(?:is|was|were|are|got) (?:broken|stuck|rejected|killed|corrupted|dropped|lost)"
    r"|ran out of|stopped working|leaked)\b",
    r"\b(?:threw|throwing|returned|returning|got|getting|saw|seeing) (?:an? |the "
    r"|HTTP )?(?:[45]\d\ds?|\w*(?:error|exception)s?)\b",
    r"\b(?:oom.?killed|deadlocked|panicked|segfaulted)\b|^(?:problem|\w*error|\w*exception|fatal):|\bERR!|^error\[",
    r"失败|报错|崩溃|挂了|宕机|故障|事故|超时了|卡死|不可用|丢失|打满|耗尽|出错|泄漏|^(?:问题|现象)[:：]",
)
_PRESENT_FAILURE = _cue(r"\b(?:fails|crashes|hangs|times out|breaks|throws|errors out)\b", r"超时(?!时间)|异常")
_GENERAL = _cue(r"^(?:if|when|whenever)\b", r"如果|否则|^若|[就则]?会(?:导致|失败|报错|崩溃)")
_SUCCESS = _cue(
    r"\b(?:succeeded|shipped|went (?:well|smoothly)|sped up|halved|(?:cut|reduced|improved) .{1,60}\b(?:from|by) \d)",
    r"成功|顺利|提升了|降低了|缩短[了到]|降到了?",
)
_FACT = _cue(
    r"\b(?:at most|at least|(?:supports|accepts|allows) only|limited to|limit is|defaults? (?:to"
    r"|is)|expires? (?:after|in|every)|requires|depends on)\b",
    r"\b(?:only (?:supports|accepts|works|allows)|(?:does not|doesn['’]t) support|lives? in"
    r"|is stored in|note that|fyi)\b",
    r"上限|最多|默认|只支持|不支持|依赖|有效期|存放在|注意",
)
_ASIDE = _cue(
    r"[?？]\W*$|[吗呢][。！]?$",
    r"\b(?:let me|i['’]ll|i will|i should|no worries|(?:don['’]t|do not) (?:worry|know|think)|never ?mind|happy to)\b",
    r"\b(?:should (?:be (?:fine|ok|good|done|back|ready)|work|do it)|must (?:be (?:nice|tired)"
    r"|have)|see you|you['’]re welcome)\b",
    r"我来|我看看|我查一下|稍等|不要紧|不客气|不要担心|下次(?:见|再聊)|应该(?:没问题|可以|好了)",
)
_OPENING = _cue(
    r"^(?:(?:btw|and|also|so) |(?:ok(?:ay)?|yes|yeah|yep|sure|right|great|thanks|hi|hey|hello|also"
    r"|and|so|oh|ah|btw|by the way|got it|found it"
    r"|好的?|嗯|对了?|是的|另外|还有|谢谢|你好|找到了|查到了)[,，:：!！] ?)+"
)
_FORBIDS = _cue(r"\b(?:never|do not|don['’]ts?|not to|avoid|forbidden|pitfalls|anti-?patterns)\b|禁止|严禁|不要|避免")
_GOVERNS = _cue(r"^(?:when|if|for|in|before|after) |[时前后][:：]")
_AVOID = _cue(r"^(?:avoid|避免)|\banti-?pattern|\bpitfall|\bbad idea\b|反模式|陷阱")
_BINDING = _cue(
    r"\b(?:never|must|always|do not|don['’]ts?|not to|forbidden|required?|requires|not allowed|only"
    r"|at most|limit(?:ed)?)\b",
    r"禁止|严禁|必须|务必|不要|不得|不能|不允许|不准|千万|一定要|切勿|一律|只能|只支持|上限|最多",
)


def role_of(sentence: str) -> Role:
    """Return the part that a sentence plays in a note, by the cue words outside its code spans."""
    bare = re.sub(r"`[^`]*`", "``", sentence[:1000])
    is_conditional = _GENERAL.search(bare)
    if _ASIDE.search(bare):
        return "aside"
    prevention = _PREVENTION.search(bare)
    if prevention:
        reports_failure_first = not is_conditional and _FAILURE.search(bare[: prevention.start()])
        return "failure" if reports_failure_first else "prevention"
    if _DECISION.search(bare):
        return "decision"
    if _CAUSE.search(bare):
        return "cause"
    failure, instruction = _FAILURE.search(bare), _ORDER.search(bare)
    # "The deploy failed, so always…" tells a story; "Failed jobs must be retried" does not.
    tells_story = (
        failure and instruction and re.search(r"[,;，；]|\bso\b|because", bare[failure.end() : instruction.end()])
    )
    if instruction and (is_conditional or not tells_story):
        return "rule"
    if is_conditional:
        return "fact" if failure or _FACT.search(bare) or _PRESENT_FAILURE.search(bare) else "other"
    if _FIX.search(bare):
        return "fix"
    if failure:
        return "failure"
    if _SUCCESS.search(bare):
        return "success"
    return "fact" if _FACT.search(bare) else "other"


def is_complaint(sentence: str) -> bool:
    """Tell whether a text tells of trouble.

    This is wider than the role "failure": in a conversation, trouble comes as a question or in the present tense.
    """
    return bool(_FAILURE.search(sentence) or _PRESENT_FAILURE.search(sentence))


def advises(sentence: str) -> bool:
    return bool(_ORDER.search(sentence) or _PREVENTION.search(sentence))


def forbids(lead: str) -> bool:
    return bool(_FORBIDS.search(lead))


def governs(lead: str) -> bool:
    """Tell whether a heading governs the items below it.

    Under "Never:" or "When refunding:", an item alone would mean something else.
    """
    return bool(advises(lead) or forbids(lead) or _GOVERNS.search(lead))


def without_opening(sentence: str) -> str:
    return _OPENING.sub("", sentence) or sentence


def category_of(text: str) -> Category:
    if _AVOID.search(text):
        return "anti-pattern"
    if _BINDING.search(text):
        return "constraint"
    return "best-practice" if advises(text) else "pattern"
