// The fields that the editor's form offers. Any other is left as it is, and can be reached as YAML.

import { CATEGORIES, EPISODE_TYPES, STATUSES } from "./kinds.js";

const CONFIDENCE = { name: "confidence", control: "number", narrow: true, min: 0, max: 1, placeholder: "0.8" };
const TAGS = { name: "tags", control: "words", hint: "Separated by commas." };
const BODY = { name: "body", label: "Notes", rows: 5, hint: "Markdown." };
export const LOG = { name: "body", label: "Log", rows: 5, code: true };
const ONE_A_LINE = { control: "lines", hint: "One on each line." };
const RARE = [
  { name: "status", choices: STATUSES, narrow: true },
  { name: "supersededBy", control: "line", narrow: true, hint: "A record's id." },
  { name: "related", label: "Related records", control: "words", hint: "Ids, separated by commas." },
  { name: "paths", label: "Code it concerns", control: "lines", hint: "Globs as in .gitignore, one on each line." },
  { name: "guard.pattern", label: "Guard pattern", code: true, hint: "Matches new code that repeats the mistake." },
  { name: "guard.paths", label: "Guard paths", ...ONE_A_LINE },
  { name: "pinned", label: "Pinned: it always applies", control: "flag" },
];

export const STEP_FIELDS = {
  main: [{ name: "action", required: true }],
  more: [
    ...["agent", "estimatedTime", "input", "output"].map((name) => ({ name, narrow: true })),
    { name: "validation" },
    { name: "run", label: "Command", code: true },
    { name: "check", label: "Checking command", code: true },
  ],
};

export const FIELDS = {
  episode: {
    main: [
      { name: "event.description", label: "What happened", names: true },
      { name: "episodeType", label: "Type", choices: EPISODE_TYPES, initial: "learning", narrow: true },
      CONFIDENCE,
      { name: "learning.rootCause" },
      { name: "learning.prevention" },
      TAGS,
      BODY,
    ],
    more: [
      { name: "event.trigger" },
      { name: "event.outcome" },
      { name: "learning.applicable", label: "Applies to" },
      { name: "context.task" },
      { name: "timestamp", label: "When", control: "time", narrow: true, placeholder: "2026-03-02 09:15" },
      { name: "event.duration", narrow: true },
      { name: "context.environment", narrow: true },
      { name: "context.agents", control: "words", narrow: true },
      { name: "context.requirements", control: "words" },
      { name: "failedTests", ...ONE_A_LINE },
      ...RARE,
    ],
  },
  knowledge: {
    main: [
      { name: "concept", names: true },
      { name: "category", choices: CATEGORIES, initial: "best-practice", narrow: true },
      CONFIDENCE,
      { name: "definition", rows: 3, hint: "Markdown." },
      { name: "applications", label: "Applies to", ...ONE_A_LINE },
      TAGS,
      BODY,
    ],
    more: RARE,
  },
  procedure: {
    main: [
      { name: "name", names: true },
      { name: "trigger.condition", label: "When to use it" },
      { name: "prerequisites", ...ONE_A_LINE },
      { name: "steps", control: "steps" },
      TAGS,
      BODY,
    ],
    more: [
      { name: "trigger.type", label: "Start", choices: ["manual", "automatic", "hybrid"], narrow: true },
      { name: "trigger.priority", choices: ["high", "medium", "low"], initial: "medium", narrow: true },
      { name: "version", control: "line", narrow: true, placeholder: "1.0" },
      CONFIDENCE,
      { name: "rollback.condition", label: "When to roll back" },
      { name: "rollback.action", label: "How to roll back" },
      { name: "rollback.run", label: "Rollback command", code: true },
      { name: "rollback.check", label: "Rollback check", code: true },
      ...RARE,
    ],
  },
};
