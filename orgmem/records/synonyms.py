"""Other words for the values of enums. A word that could mean two values, such as `deprecated`, is left out."""

_WORDS = {
    "failure": "fail failed incident outage error bug 失败 失敗 故障 事故",
    "success": "succeeded successful 成功",
    "learning": "lesson lessonlearned lessonslearned insight 学习 學習 经验 經驗 教训 教訓 经验教训",
    "decision": "adr 决策 決策 决定 決定",
    "pattern": "模式",
    "anti-pattern": "pitfall badpractice 反模式",
    "best-practice": "goodpractice 最佳实践 最佳實踐",
    "constraint": "restriction limitation 约束 約束 限制",
    "active": "current 有效 生效 启用 啟用",
    "superseded": "superceded replaced 已取代 被取代 已替代",
    "archived": "archive 归档 已归档 歸檔 已歸檔",
    "positive": "for support supported 支持 正面",
    "negative": "against contradict contradicted 反对 反對 负面 負面",
    "manual": "manually 手动 手動 人工",
    "automatic": "auto automated automatically 自动 自動",
    "hybrid": "semiautomatic 混合 半自动 半自動",
    "high": "critical urgent 高 紧急 緊急",
    "medium": "normal med 中 中等 普通",
    "low": "minor 低",
    "random": "随机 隨機",
    "sequential": "顺序 順序",
    "true": "yes y t on 1 是 开 開 开启 開啟",
    "false": "no n f off 0 否 关 關 关闭 關閉",
}

MEANINGS = {word: value for value, words in _WORDS.items() for word in words.split()}
"""The value that each folded word stands for."""
