"""The instances of one layout that are worth a second look."""

from dataclasses import dataclass

import numpy as np

from lemmata.checks.refuter.instances import Batch
from lemmata.checks.refuter.margins import Margins

_MOST_KEPT = 256


@dataclass(eq=False)
class Shortlist:
    """The most threatening instances, some ordinary ones, and some that floats could not judge."""

    batch: Batch
    margins: Margins
    # The work of evaluating one more instance.
    cost: float

    def add(self, batch: Batch, margins: Margins, rng: np.random.Generator) -> None:
        batch, margins = Batch.joined([self.batch, batch]), Margins.joined([self.margins, margins])
        distinct = np.unique(batch.fingerprints(), return_index=True)[1]
        sure, unsure = (distinct[(margins.feasible & (margins.unsure == flag))[distinct]] for flag in (False, True))
        quarter = int(np.clip(20_000 / self.cost, 8, _MOST_KEPT)) // 4
        kept = [sure[np.argsort(scores, kind="stable")[:quarter]] for scores in margins.scores[sure].T]
        kept += [rng.permutation(sure)[:quarter], rng.permutation(unsure)[: 2 * quarter]]
        kept.append(unsure[np.argsort(batch.awkwardness()[unsure], kind="stable")[: 2 * quarter]])
        rows = np.unique(np.concatenate([[0], *kept])).astype(int)
        self.batch, self.margins = batch.take(rows), margins.take(rows)

    @property
    def threat(self) -> float:
        """The least relative slack that floats are sure of."""
        return float(np.where(self.margins.unsure, np.inf, self.margins.relative).min())
