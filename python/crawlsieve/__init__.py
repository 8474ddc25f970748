"""Classify crawl URLs against a crawler's own rules, and prove which rules are dead or shadowed."""

from crawlsieve.results import Check, CheckedRule, Decision, Explanation, Lint, Rule, Run, Verdict
from crawlsieve.rules import Rules

__all__ = [
    "Check",
    "CheckedRule",
    "Decision",
    "Explanation",
    "Lint",
    "Rule",
    "Rules",
    "Run",
    "Verdict",
]
