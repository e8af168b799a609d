"""Fitting each task's rule on the validation chains."""

from collections.abc import Sequence
from typing import Any

from zoo.core.chain import Chain
from zoo.tasks.base import Rule
from zoo.tasks.labelling import Batch, Scored
from zoo.tasks.rule_search import RuleSearch


def fit_rules(
    heads: Sequence[Any],
    training: Sequence[Chain],
    validation: Sequence[Chain],
    scored: Sequence[Scored],
    may_smooth: bool,
) -> dict[str, Rule]:
    """A rule for each head that the validation chains have labels for."""
    rules: dict[str, Rule] = {}
    task: Any
    for task in Batch(scored[:1], heads).decoding_order:
        own = [index for index, chain in enumerate(validation) if task.can_fit_rule_on(chain)]
        if own:
            chains, batch = [validation[i] for i in own], Batch([scored[i] for i in own], heads)
            first = [head for head in heads if head.is_decoded_first and head.name in rules]
            earlier = {head.name: head.choose(batch, rules[head.name], {}) for head in first}
            search = RuleSearch(task, training, chains, batch, earlier, may_smooth)
            rules[task.name] = task.fit_rule(search)
    return rules
