"""What the answer as a whole does with the facts: which it quotes, and which fields fill its lists and tables."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from ....evidence.facts import Fact
from ....evidence.tables import Column, Field
from ....model.locks import cached_property
from ..claims import Claim, Context
from ..supports import Support

_MAX_PEERS = 12
_FEW = 4
"""A figure with more supports than this says little about any of them."""


class Usage:
    def __init__(self, supports: Mapping[Claim, Sequence[Support]], peers: Mapping[Claim, Sequence[Claim]]) -> None:
        self.supports, self.peers = supports, peers
        self.operands: Collection[Fact] = ()
        """The facts that the answer's arithmetic turns out to use without quoting them."""
        self.worked_with: Collection[Fact] = ()
        """All that it uses."""
        self._shares: dict[tuple[Claim, ...], dict[Field, float]] = {}

    @cached_property
    def quoted(self) -> dict[Fact, list[Claim]]:
        quoted: dict[Fact, list[Claim]] = {}
        for claim, found in self.supports.items():
            for support in found if len(found) <= _FEW * 2 and claim.mood != "background" else ():
                if support.kind != "key" and len(claims := quoted.setdefault(support.fact, [])) < _MAX_PEERS:
                    claims.append(claim)
        return quoted

    def near_peers(self, claim: Claim) -> list[Claim]:
        return [peer for peer in self.peers.get(claim, ())[:_MAX_PEERS] if peer is not claim]

    def peer_fields(self, claim: Claim) -> dict[Field, float]:
        """For each field, the share of the claim's peers that come from it. One value can serve only one of them."""
        peers = tuple(self.near_peers(claim))
        if (shares := self._shares.get(peers)) is None:  # the rows of a long table all have the same peers
            shares = self._shares[peers] = self._field_shares(peers)
        return shares

    def _field_shares(self, peers: Sequence[Claim]) -> dict[Field, float]:
        places: dict[Field, set[Fact]] = {}
        counts: Counter[Field] = Counter()
        for peer in peers:
            own = [each.fact for each in self.supports[peer][:20] if each.fact.column.field]
            counts.update({fact.column.field for fact in own})
            for fact in own:
                places.setdefault(fact.column.field, set()).add(fact)
        return {field: min(count, len(places[field])) / (len(peers) + 0.5) for field, count in counts.items()}

    def peer_columns(self, claim: Claim) -> list[Column]:
        supported = (self.supports[peer] for peer in self.near_peers(claim))
        return list(dict.fromkeys(each.fact.column for found in supported if len(found) <= _FEW for each in found))

    def parallel_column(self, claim: Claim, context: Context, held: Fact) -> Column | None:
        """The one column from which the like figures of its sentence come, where those are of other rows."""
        alike = (
            each.facts
            for _, each in context.mentions
            if each.claim and (each.claim.sentence, each.claim.figure.kind) == (claim.sentence, claim.figure.kind)
        )
        facts = [fact for own in alike if len(own) == 1 for fact in own if fact.column.table is held.column.table]
        columns = {fact.column for fact in facts}
        return columns.pop() if len(columns) == 1 and all(fact.row != held.row for fact in facts) else None
