"""Near misses: one small change to a legal case, which may or may not leave it legal."""

from collections.abc import Callable, Iterator
from random import Random

from ptxlint.isa.catalog import Isa
from ptxlint.syntax.nodes import Operand
from tools.differential import statements
from tools.differential.operands import FLOATS, Operands
from tools.differential.platforms import Platforms
from tools.differential.statements import (
    DECLARED,
    REGISTER_PREFIXES,
    SINK,
    Case,
    group,
    integer,
    name,
    real,
)

Mutation = Callable[[Case], Case | None]  # None if it does not apply.
Path = tuple[int, ...]  # Where an operand is: its index, then the indices inside it.

_EDGE_VALUES = (-2, -1, 0, 1, 2, 3, 4, 7, 8, 15, 16, 17, 24, 31, 32, 33, 63, 64, 128, 255, 256)
_HUGE_VALUES = (1024, 2**16, 2**20, 2**24 + 8, 2**31, 2**32 - 1, 2**32)
_SPARE = 999  # The number of a register that no legal case uses.


class Mutator:
    def __init__(self, isa: Isa, platforms: Platforms, rng: Random) -> None:
        self._types = isa.types
        self._platforms = platforms
        self._rng = rng
        self._operands = Operands(isa, rng)
        self._siblings: dict[str, dict[str, None]] = {}  # The values that share a slot with each.
        self._words: dict[str, list[str]] = {}  # The modifiers of each opcode.
        for opcode in isa.opcodes():
            parts = [part.values for form in isa.forms(opcode) for part in form.spelling.parts]
            self._words[opcode] = sorted({word for values in parts for word in values})
            for values in dict.fromkeys(parts):
                for word in values:
                    self._siblings.setdefault(word, {}).update(dict.fromkeys(values))
        self._modifiers = {
            opcode: own
            for opcode, words in self._words.items()
            if (own := [word for word in words if word not in isa.types])
        }
        self._mutations: dict[str, tuple[int, Mutation]] = {
            "operand-type": (8, self._change_operand),
            "type": (5, self._change_type),
            "modifier-added": (4, self._add_modifier),
            "modifier-swapped": (4, self._swap_modifier),
            "modifier-dropped": (3, self._drop_modifier),
            "modifier-duplicated": (1, self._duplicate_modifier),
            "modifier-order": (2, self._move_modifier),
            "target": (4, self._change_target),
            "version": (3, self._change_version),
            "operand-count": (2, self._change_count),
            "immediate": (4, self._change_immediate),
            "special-register": (1, self._use_special),
        }

    def mutate(self, case: Case) -> Case:
        kinds = list(self._mutations)
        weights = [weight for weight, _ in self._mutations.values()]
        while True:  # A change of operand count always applies.
            kind = self._rng.choices(kinds, weights)[0]
            changed = self._mutations[kind][1](case)
            if changed is not None and changed != case:
                return changed._replace(kind=kind)

    def _change_target(self, case: Case) -> Case:
        return case._replace(platform=self._platforms.other_target(case.platform))

    def _change_version(self, case: Case) -> Case | None:
        platform = self._platforms.older_version(case.platform)
        return case._replace(platform=platform) if platform else None

    def _pick_modifier(self, case: Case, is_type: bool | None = None) -> int | None:
        words = case.statement.modifiers
        places = [i for i, word in enumerate(words) if is_type in (None, word in self._types)]
        return self._rng.choice(places) if places else None

    def _any_modifier(self, case: Case) -> str:
        """Half of the time one of the same opcode. Each other opcode is as likely as the next."""
        own = self._modifiers.get(case.statement.opcode)
        if own and self._rng.random() < 0.5:
            return self._rng.choice(own)
        return self._rng.choice(self._rng.choice(list(self._modifiers.values())))

    def _add_modifier(self, case: Case) -> Case:
        place = self._rng.randint(0, len(case.statement.modifiers))
        return _splice(case, place, 0, self._any_modifier(case))

    def _swap_modifier(self, case: Case) -> Case | None:
        place = self._pick_modifier(case, is_type=False)
        if place is None:
            return None
        siblings = list(self._siblings[case.statement.modifiers[place]])
        is_near = self._rng.random() < 0.8
        word = self._rng.choice(siblings) if is_near else self._any_modifier(case)
        return _splice(case, place, 1, word)

    def _drop_modifier(self, case: Case) -> Case | None:
        place = self._pick_modifier(case)
        return None if place is None else _splice(case, place, 1)

    def _duplicate_modifier(self, case: Case) -> Case | None:
        place = self._pick_modifier(case)
        return None if place is None else _splice(case, place, 0, case.statement.modifiers[place])

    def _move_modifier(self, case: Case) -> Case | None:
        place = self._pick_modifier(case)
        if place is None:
            return None
        words = case.statement.modifiers
        return _splice(_splice(case, place, 1), self._rng.randrange(len(words)), 0, words[place])

    def _change_type(self, case: Case) -> Case | None:
        """Half of the time the registers follow, so that only the type can be at fault."""
        place = self._pick_modifier(case, is_type=True)
        if place is None:
            return None
        own = [word for word in self._words[case.statement.opcode] if word in self._types]
        known = [word for word in self._types if word in self._siblings]
        new = self._rng.choice(self._rng.choice((own, known)))
        old_bits = self._types[case.statement.modifiers[place]].bits
        holder = f"b{self._types[new].bits}"
        case = _splice(case, place, 1, new)
        if holder not in REGISTER_PREFIXES or self._rng.random() < 0.5:
            return case
        for number, (path, operand) in enumerate(_walk(case.statement.operands)):
            facts = statements.facts_of(operand.name)
            if facts and facts.kind == "register" and self._types[facts.type].bits == old_bits:
                case = _put(case, path, statements.register(holder, number))
        return case

    def _change_count(self, case: Case) -> Case:
        operands = list(case.statement.operands)
        if operands and self._rng.random() < 0.5:
            del operands[self._rng.choice((0, -1, -1))]
        else:
            operands.append(self._rng.choice([*operands[-1:], integer(0), self._any_register()]))
        return case._replace(statement=case.statement._replace(operands=tuple(operands)))

    def _change_immediate(self, case: Case) -> Case | None:
        found = list(_walk(case.statement.operands))
        paths = [path for path, operand in found if operand.kind == "integer"]
        paths = paths or [path for path, _ in found if len(path) == 1 and path[0]]
        if not paths:
            return None
        value = self._rng.choice(_EDGE_VALUES + _HUGE_VALUES)
        return _put(case, self._rng.choice(paths), integer(value))

    def _use_special(self, case: Case) -> Case | None:
        return self._replace_operand(case, lambda _: self._operands.special())

    def _change_operand(self, case: Case) -> Case | None:
        return self._replace_operand(case, self._other_operand)

    def _replace_operand(self, case: Case, replace: Callable[[Operand], Operand]) -> Case | None:
        if not case.statement.operands:
            return None
        index = self._rng.randrange(len(case.statement.operands))
        path: Path = (index,)
        operand = case.statement.operands[index]
        while operand.items and self._rng.random() < 0.4:
            index = self._rng.randrange(len(operand.items))
            path, operand = (*path, index), operand.items[index]
        return _put(case, path, replace(operand))

    def _any_register(self) -> Operand:
        return statements.register(self._rng.choice(list(REGISTER_PREFIXES)), _SPARE)

    def _other_operand(self, old: Operand) -> Operand:
        rng = self._rng
        if old.kind == "vector" and rng.random() < 0.7:
            holder = rng.choice(list(REGISTER_PREFIXES))
            retyped = [statements.register(holder, number) for number in range(len(old.items))]
            shorter, longer = old.items[:-1] or old.items, old.items + old.items[-1:]
            return group("vector", rng.choice((retyped, shorter, longer)))
        if rng.random() < 0.5:
            return self._any_register()
        plain = old if old.kind == "name" else self._any_register()
        others = [
            integer(rng.choice(_EDGE_VALUES)),
            real(rng.choice(FLOATS)),
            name(rng.choice([each for each in DECLARED if each.endswith("_data")])),
            rng.choice((SINK, name("END"))),
            plain._replace(sign=rng.choice("!-")),
            group("address", [self._any_register()]),
            group("vector", [plain] * rng.choice((1, 2))),
            rng.choice(old.items or [plain._replace(value=4, has_offset=True)]),
        ]
        return rng.choice(others)


def _splice(case: Case, place: int, removed: int, *added: str) -> Case:
    words = case.statement.modifiers
    modifiers = (*words[:place], *added, *words[place + removed :])
    return case._replace(statement=case.statement._replace(modifiers=modifiers))


def _walk(operands: tuple[Operand, ...], outer: Path = ()) -> Iterator[tuple[Path, Operand]]:
    for index, operand in enumerate(operands):
        yield (*outer, index), operand
        yield from _walk(operand.items, (*outer, index))


def _put(case: Case, path: Path, new: Operand) -> Case:
    operands = _replaced(case.statement.operands, path, new)
    return case._replace(statement=case.statement._replace(operands=operands))


def _replaced(operands: tuple[Operand, ...], path: Path, new: Operand) -> tuple[Operand, ...]:
    index = path[0]
    if len(path) > 1:
        new = operands[index]._replace(items=_replaced(operands[index].items, path[1:], new))
    return (*operands[:index], new, *operands[index + 1 :])
