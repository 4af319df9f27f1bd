"""Lays the trails of both sides' runs beside each other, and finds the first value that parts."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, replace
from functools import cached_property

from bisect_core.followups.why.values.contrasts import Sightings, close, same_form
from bisect_core.followups.why.values.dependence import Sources, with_role
from bisect_core.model.why.divergences import Contrast, Divergence, LayerDivergence
from bisect_core.model.why.trails import LayerCall, Move, Role, Trail

_READS_A_VERSION = re.compile(
    r"__version|version_info|sys\.version|\.VERSION\b|get_?version\(|metadata\.version"
)
_READS_CHANCE = re.compile(
    r"rand|choice|shuffle|uuid|secrets\.|getpid|\btime\b|\bnow\(|today\(|\bhash\(|\bid\("
)
_SETS_A_SEED = re.compile(r"(?:seed|default_rng|Random|RandomState|PRNGKey)\(\w")


class TrailComparison:
    def __init__(
        self, good: Sequence[Trail], bad: Sequence[Trail], versions: Sequence[tuple[str, str]]
    ) -> None:
        self.trails = (*good, *bad)
        self.bad = bad[0]
        self._good_runs = len(good)
        self._versions = versions
        self._moves = [{move.key: move for move in reversed(trail.moves)} for trail in self.trails]
        self._layers = [{_layer_key(call): call for call in trail.layers} for trail in self.trails]

    def first_among(self, sources: Sources, *, counts_rounding: bool) -> tuple[Move, Divergence] | None:
        for move in self._comparable:
            for name in move.values:
                seen = self._variable(move.key, name) if sources.hold(move.key, name) else None
                if seen and (contrast := seen.contrast(self._versions, counts_rounding=counts_rounding)):
                    layer = self._first_layer(Sources(self.trails, [move.key]), counts_rounding)
                    return move, self._divergence(move, name, contrast, layer[2] if layer else None)

        # No variable holds what `print(model(x))` prints.
        if layer := self._first_layer(sources, counts_rounding):
            move, contrast, found = layer
            return move, self._divergence(move, found.name, contrast, found)
        return None

    def may_be_luck(self, move: Move) -> bool:
        """Return whether chance or a clock went into a move, which may then agree with itself for a while."""
        is_seeded = any(_SETS_A_SEED.search(one.text) for one in self.bad.moves)
        reads_chance = any(_READS_CHANCE.search(one.text) for one in self._behind(move))
        return (reads_chance and not is_seeded) or self._follows(move, lambda seen: seen.has_noise)

    @cached_property
    def _comparable(self) -> list[Move]:
        """The bad side's moves, without those that say nothing by differing."""
        of_versions: set[str] = set()
        for move in self.bad.moves:
            is_derived = move.uses and all(key in of_versions for key, _ in move.uses)
            if is_derived or _READS_A_VERSION.search(move.text):
                of_versions.add(move.key)

        # Where a library calls a function more often than before, its nth calls are not the same one.
        calls = [Counter(move.callback for move in with_role(trail, Role.ENTERS)) for trail in self.trails]
        unaligned = {name for name in calls[0] if name and any(one[name] != calls[0][name] for one in calls)}
        unaligned -= {move.callback for move in with_role(self.bad, Role.RAISES)}
        return [one for one in self.bad.moves if one.key not in of_versions and one.callback not in unaligned]

    def _first_layer(
        self, sources: Sources, counts_rounding: bool
    ) -> tuple[Move, Contrast, LayerDivergence] | None:
        moves = {move.key: move for move in self._comparable if move.key in sources.keys}
        for call in self.bad.layers:
            calls = [layers[_layer_key(call)] for layers in self._layers if _layer_key(call) in layers]
            if call.move not in moves or len(calls) < len(self.trails):
                continue
            inputs = self._sightings([one.inputs for one in calls])
            outputs = self._sightings([one.outputs for one in calls])
            contrast = outputs.contrast((), counts_rounding=counts_rounding)
            # Unseeded weights make noise of all that follows them, except for its types and shapes.
            inputs_agree = inputs.agree(close if outputs.agree(same_form) else same_form)
            if contrast and inputs_agree:
                weights = self._sightings([one.weights for one in calls])
                found = LayerDivergence(
                    **asdict(contrast),
                    name=call.name,
                    kind=call.kind,
                    call=call.turn + 1,
                    weights_differ=weights.contrast((), counts_rounding=counts_rounding) is not None,
                )
                return moves[call.move], contrast, found
        return None

    def _divergence(
        self, move: Move, name: str, contrast: Contrast, layer: LayerDivergence | None
    ) -> Divergence:
        found = Divergence(**asdict(contrast), line=move.line, name=name, file=move.file, text=move.text)
        return replace(
            found,
            turn=move.turn + 1,
            skipped_turns=Role.CATCHES_UP in move.roles,
            follows_noise=self._follows(move, lambda seen: seen.has_noisy_numbers),
            runs=self._good_runs,
            layer=layer,
        )

    def _behind(self, move: Move) -> list[Move]:
        keys = Sources(self.trails, [move.key]).keys
        return [one for one in self.bad.moves if one.key in keys]

    def _follows(self, move: Move, is_noisy: Callable[[Sightings], bool]) -> bool:
        earlier = [one for one in self._behind(move) if one.key != move.key]
        sightings = (self._variable(one.key, name) for one in earlier for name in one.values)
        return any(is_noisy(seen) for seen in sightings if seen)

    def _variable(self, key: str, name: str) -> Sightings | None:
        names = [moves[key].values.get(name, "") if key in moves else "" for moves in self._moves]
        return self._sightings(names) if all(names) else None

    def _sightings(self, names: Sequence[str]) -> Sightings:
        summaries = [trail.summaries.get(name, ()) for trail, name in zip(self.trails, names, strict=True)]
        return Sightings(summaries[: self._good_runs], summaries[self._good_runs :])


def _layer_key(call: LayerCall) -> tuple[str, str, int]:
    return call.move, call.name, call.turn
