"""Every group of cases, by name."""

from collections.abc import Iterator
from dataclasses import replace

import changes
import commands
import conversations
import critics
import gate
import hooks
from case import Case, Group


def alternate() -> Iterator[Case]:
    """Stories in which each binary has to read the state that the other wrote."""
    retold = [case for case in hooks.hooks() if case.play.func is hooks.retold]
    stories = {
        "hooks": [case for case in hooks.hooks() if case.play.func is not hooks.retold] + retold[::5],
        "gate": list(gate.gate())[::4],
        "critics": list(critics.critics())[::2],
    }
    for group, cases in stories.items():
        for case in cases:
            for turns in (("old", "new"), ("new", "old")):
                yield replace(case, name=f"{group}: {case.name}, {turns[0]} first", turns=turns)


GROUPS: dict[str, Group] = {
    "diff": changes.diff,
    "automation": changes.automation,
    "conversations": conversations.conversations,
    "transcripts": conversations.transcripts,
    "hooks": hooks.hooks,
    "runners": gate.runners,
    "files": gate.files,
    "gate": gate.gate,
    "generated": commands.generated,
    "setup": commands.setup,
    "log": commands.log,
    "critics": critics.critics,
    "alternate": alternate,
}
