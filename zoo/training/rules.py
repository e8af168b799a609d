"""Fitting each task's rule on the validation chains."""

from collections.abc import Sequence
from typing import Any

from zoo.core.chain import Chain
from zoo.decoding.batch import Scored
from zoo.decoding.rule import Rule
from zoo.tasks.labelling import batch_of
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
    tasks = {head.name: head for head in heads}
    for decoder in batch_of(scored[:1], heads).decoding_order:
        task = tasks[decoder.name]
        own = [index for index, chain in enumerate(validation) if task.can_fit_rule_on(chain)]
        if own:
            chains, batch = [validation[i] for i in own], batch_of([scored[i] for i in own], heads)
            first = [tasks[name].decoder for name in rules if tasks[name].decoder.is_decoded_first]
            earlier = {head.name: head.choose(batch, rules[head.name], {}) for head in first}
            search = RuleSearch(task, training, chains, batch, earlier, may_smooth)
            rules[task.name] = task.fit_rule(search)
    return rules
