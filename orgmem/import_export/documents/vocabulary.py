"""What teams call the parts of their documents, in English and Chinese. Patterns match whole folded names."""

from __future__ import annotations

import re


def _names(english: str, chinese: str) -> re.Pattern[str]:
    """Compile a pattern for a section's names. A heading may give the name in both languages."""
    return re.compile(f"(?:{english})(?: ?(?:{chinese}))?|(?:{chinese})(?: ?(?:{english}))?", re.IGNORECASE)


TITLE = _names("title|name", "标题|標題")
TAGS = _names("tags?|keywords|labels|categories", "标签|標籤|关键词")
KIND = _names("type|kind|category|layout|doc ?type", "类型|分类")
STATUS = _names("(?:decision |adr |current )?status|state", "(?:当前|决策)?状态|狀態")
DATE = _names("date|decision date|decided(?: on)?|date decided", "(?:决策)?(?:日期|时间)")
INCIDENT_DATE = _names(
    "(?:incident|outage) ?(?:date|start)|date of (?:the )?incident|start(?:ed)?(?: ?date)?(?: ?time)?",
    "(?:故障|事故)?(?:发生|开始)(?:日期|时间)|(?:故障|事故)(?:日期|时间)",
)
OTHER_DATE = _names("created(?: on| at)?|published|(?:last )?(?:updated|modified)", "(?:创建|更新)(?:日期|时间)")
PEOPLE = _names("deciders?|decision makers?|authors?|owners?|collaborators", "决策者|决策人|作者|负责人|参与者")
METADATA = _names("meta ?data|details|(?:document|incident) (?:info|information|details)", "基本信息|元数据|故障信息")
SUMMARY = _names(
    "(?:executive |incident |issue )?(?:summary|overview|description)|what happened|abstract|tl ?dr",
    "(?:故障|事故|事件|问题)?(?:摘要|概述|概要|简述|描述|概况)|简介|案例",
)
REFERENCES = _names(
    "references?|links|see also|related.*|further reading|more information|appendix|(?:table of )?contents|contacts?",
    "参考.*|相关(?:链接|文档)|附录|目录|联系人",
)

CONTEXT = _names(
    "context(?: and problem statement)?|problem(?: statement)?|background|issue", "(?:决策|问题)?背景|上下文"
)
DECISION = _names(
    "(?:the |final )?decisions?(?: outcome| made| and rationale)?|chosen (?:option|solution)",
    "(?:最终)?(?:决策|决定|決策|決定|决议)(?:结果|内容)?",
)
PROPOSAL = _names("proposal|proposed solution|solution|outcome|resolution|conclusion", "(?:解决)?方案|结论")
OPTIONS = _names(
    "(?:considered |alternative )?(?:options|alternatives)(?: considered)?|decision drivers",
    "(?:备选|候选|可选|考虑的)方案",
)
CONSEQUENCES = _names("(?:positive |negative )?consequences|implications|trade ?offs", "后果|後果|结果|影响")
SUPERSEDES = _names("super[sc]edes|replaces|obsoletes", "取代|替代")
SUPERSEDED_BY = _names("super[sc]eded ?by|replaced ?by|obsoleted ?by", "被取代|被替代|取代者")

TIMELINE = _names("(?:incident )?timeline.*|chain of events", "(?:故障|事故|事件|处理)?(?:时间线|时间轴|经过)")
TRIGGER = _names("triggers?|triggering event|lead ?up", "触发(?:条件|原因|因素|事件)?|诱因|导火索|直接原因")
ROOT_CAUSE = _names(
    "(?:the )?root ?causes?(?: .*)?|causes?|rca|(?:five|5)? ?whys|why (?:did )?it happen(?:ed)?",
    "(?:故障|事故|问题)?(?:根本原因|根因|原因)(?:分析|定位)?",
)
FACTORS = _names("contributing (?:factors|causes)|conclusions?", "结论|真相.*")
CLOSING = _names("findings|analysis|recap|wrap ?up", "总结|小结")
WENT_WRONG = _names("what went (?:wrong|poorly|badly)|things that went (?:wrong|poorly)", "存在的问题")
PREVENTION = _names(
    "prevent(?:ion|ing|at?ive|ive).*|corrective .*|action items?|follow ?ups?(?: actions| items"
    r"| tasks)?|remediation items",
    "(?:后续)?(?:预防|改进|整改|防范|优化)(?:措施|计划|项|方案|建议)?|行动项|后续(?:行动|工作|措施)",
)
LESSONS = _names("next steps|recommendations|lessons?(?: learn(?:ed|t))?", "经验教训|教训|反思")
FIX = _names(
    "resolution.*|remediation.*|mitigations?(?: steps)?|solutions?|(?:the )?fix|workarounds?|recovery(?: steps)?",
    "(?:如何|怎么|问题)?(?:解决|规避|修复|恢复|处理|处置|缓解)(?:方案|方法|办法|措施|步骤|流程)?(?:[一二三四五] .*)?",
)
IMPACT = _names("(?:customer |user |business |summary of )?impact", "(?:故障|事故|业务)?影响(?:范围|面)?")
DURATION = _names("(?:incident |outage |total )?(?:duration|downtime)", "(?:故障|影响)?(?:持续时间|持续时长|时长)")
SYMPTOMS = _names("symptoms?", "(?:故障|问题)?(?:现象|症状|表现)")

CONDITION = _names(
    "meaning|when to (?:use|run).*|triggers?(?: conditions?)?|alerts?|use when",
    "(?:告警)?含义|触发条件|(?:适用|使用)场景|何时使用",
)
PURPOSE = _names("purpose|goal|objective|scope", "目的|目标|适用范围")
PREREQUISITES = _names(
    "pre ?requisites?|pre ?conditions?|requirements|before you (?:begin|start)",
    "前提(?:条件)?|前置条件|先决条件|准备(?:工作)?",
)
STEPS = _names(
    r"(?:\w+ )?(?:steps|procedure)|steps to .*|instructions|process|checklist|runbook|step \d+.*",
    r".{0,4}步骤|(?:操作)?流程|步骤 ?[\d一二三四五六七八九十]+.*|第.{1,2}步.*",
)
DIAGNOSIS = _names(
    "diagnos(?:is|tics?|e)|investigation|triage|troubleshooting", "诊断|(?:问题|故障)?排查(?:思路|方法)?|如何判断.*"
)
VERIFICATION = _names("verif(?:y|ication)|validation|escalation", "验证(?:方法)?")
ROLLBACK = _names("(?:how to )?(?:roll(?:ing)? ?back|back ?out|revert|undo)(?: .*)?", "(?:回滚|回退).{0,4}")

BYLINE = re.compile("|".join(names.pattern for names in (STATUS, DATE, INCIDENT_DATE, OTHER_DATE, PEOPLE, TAGS)))
INDEX = re.compile(r"_?index|readme(?:[._-].*)?|summary|toc|_sidebar|目录", re.IGNORECASE)
FILLER = re.compile(
    r"\W*(?:(?:todo|tbd|tbc|n/?a|none|null|wip|待补充|待定|暂无|无)\W*)?|todo\W.{0,12}"
    r"|\{[^\"]*\}|<[^<>]*>|在这里.{0,16}(?:\.\.\.|…+)|.*\bfor example,",
    re.IGNORECASE,
)

_SECTIONS = (STATUS, SUMMARY, CONTEXT, DECISION, TIMELINE, IMPACT, SYMPTOMS, CONDITION, PREREQUISITES, DATE, METADATA)


def is_section_name(name: str) -> bool:
    """Tell whether a page's first heading opens a section, and so is not its title."""
    return any(names.fullmatch(name) for names in _SECTIONS)
