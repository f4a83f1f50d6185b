"""What a spreadsheet's column headings mean, in English and Chinese."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from orgmem.records.kinds import EPISODE, KINDS, KNOWLEDGE, PROCEDURE, Kind, fold
from orgmem.records.models import MODELS
from orgmem.records.shapes import NAMING_FIELD

_SHARED = {
    "id": "id key no number ref incidentid incidentnumber ticketid issuekey 编号 序号 事故编号 故障编号",
    "tags": "tags tag labels label keywords component components service services 标签 服务 模块 系统",
    "related": "related links 相关 关联",
    "paths": "paths path files 路径",
    "confidence": "confidence 置信度",
    "body": "body details detail notes note comments worknotes timeline 详情 备注 正文 时间线",
    "source.url": "url link postmortem 链接",
    "status": "status state 状态",
    "type": "type kind 类型",
}
_BY_KIND = {
    EPISODE: {
        "event.description": "title summary shortdescription incident name subject issue problem description"
        " whathappened"
        " 标题 摘要 故障 事故 事件 问题 故障名称 事故名称 描述 故障描述 问题描述 现象 故障现象"
        " заголовок название tytuł nazwa 제목 タイトル 件名",
        "timestamp": "timestamp date time datetime when started start starttime startedat occurred occurredat"
        " incidentdate created createdat opened openedat syscreatedon 日期 时间 发生时间 发生日期 开始时间 故障时间"
        " дата 날짜 日付",
        "episodeType": "episodetype",
        "event.trigger": "trigger triggeredby 触发 触发原因 直接原因 诱因",
        "event.outcome": "outcome resolutionnotes closenotes resolution result fix solution mitigation"
        " 结果 解决方案 解决办法 处理 处理结果 处理措施",
        "event.duration": "duration downtime 持续时间 时长",
        "learning.rootCause": "rootcause cause causenotes probablecause reason why rca 根因 根本原因 原因 故障原因"
        " 原因分析 причина przyczyna 원인",
        "learning.prevention": "prevention actionitems actions followup followups lesson lessons lessonslearned"
        " remediation correctiveaction 预防 预防措施 改进 改进措施 后续措施 教训",
        "learning.applicable": "applicable 适用范围",
        "context.task": "task 任务",
        "context.environment": "environment env 环境",
        "context.agents": "agents owner assignee assignedto responders 负责人 处理人",
        "context.requirements": "requirements ticket tickets jira 需求 工单",
    },
    KNOWLEDGE: {
        "concept": "concept title name rule lesson summary 概念 标题 名称 规则",
        "definition": "definition description why 定义 描述 说明",
        "category": "category 类别 分类",
        "applications": "applications 应用场景",
        "lastValidated": "lastvalidated date updated 日期",
    },
    PROCEDURE: {
        "name": "name title procedure runbook 名称 标题 流程",
        "steps": "steps 步骤 操作步骤",
        "trigger.condition": "trigger condition when 触发条件",
        "prerequisites": "prerequisites 前置条件",
        "rollback.action": "rollback 回滚",
        "version": "version 版本",
        "lastValidated": "lastvalidated date updated 日期",
    },
}
_LONGEST_HEADING = 300
# How Jira and ServiceNow name the fields that a team has added, and ServiceNow the table that a field is of.
_CUSTOM = re.compile(
    r"(?i)(?:custom field|自定义字段) ?[(（](.+)[)）]|(?:u[_ ]|(?:incident|problem|inc)[._])(?:u_)?([\w ]+)"
)
_ASIDE = re.compile(r"[(（\[].*?[)）\]]|[*:：?？#/]")


def known_columns(header: Sequence[str]) -> int:
    """Return how many fields a row would name as the header; none unless one of them is a title."""
    by_kind = {kind: _named_in(header, kind) for kind in KINDS}
    named = (fields for kind, fields in by_kind.items() if ".".join(NAMING_FIELD[kind]) in fields)
    return max(map(len, named), default=0)


def kind_of_table(header: Sequence[str]) -> Kind:
    return max(KINDS, key=lambda kind: len(_named_in(header, kind) - {"category"}) + (kind is EPISODE) / 2)


def columns_for(header: Sequence[str], kind: Kind) -> list[str]:
    """Return a field for each column. Of two that could be one field the likelier is; no column's text is dropped."""
    found = [_field_for(heading, kind) for heading in header]
    own_keys = MODELS[kind.type].keys_by_fold()
    ranked = sorted(((match, column) for column, match in enumerate(found) if match), reverse=True)
    likeliest = {field: column for (field, _), column in ranked}
    columns = []
    for column, (heading, match) in enumerate(zip(header, found, strict=True)):
        top = heading.partition(".")[0]
        if match and (likeliest[match[0]] == column or match[0] in ("tags", "body")):
            columns.append(match[0])
        elif match and match[0] == ".".join(NAMING_FIELD[kind]):
            columns.append("body")
        elif not match and fold(top) in own_keys:
            columns.append(own_keys[fold(top)] + heading.removeprefix(top))
        else:
            name = heading.replace(".", " ").strip() or f"column {column + 1}"
            columns.append(f"{name} (column)" if fold(heading) in own_keys else name)
    return columns


def _named_in(header: Sequence[str], kind: Kind) -> set[str]:
    return {found[0] for heading in header if len(heading) < 60 and (found := _field_for(heading, kind))}


def _field_for(heading: str, kind: Kind) -> tuple[str, int] | None:
    """Return the field that a heading names, and its rank among the headings that could."""
    if len(heading) > _LONGEST_HEADING:
        return None
    custom = _CUSTOM.fullmatch(heading)
    name = (custom[1] or custom[2]) if custom else heading
    spellings = (fold(_ASIDE.sub("", spelling)).rstrip(".") for spelling in (heading, name))
    return next(filter(None, map(_fields(kind).get, spellings)), None)


@cache
def _fields(kind: Kind) -> dict[str, tuple[str, int]]:
    return {
        word: (field, rank)
        for field, words in (_SHARED | _BY_KIND[kind]).items()
        for rank, word in enumerate([fold(field), *words.split()])
    }
