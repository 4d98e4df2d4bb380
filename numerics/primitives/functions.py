"""The records of all the functions of numbers, by name."""

from lemmata.numerics.primitives.elementary import ELEMENTARY
from lemmata.numerics.primitives.everyday import EVERYDAY
from lemmata.numerics.primitives.gammas import GAMMAS
from lemmata.numerics.primitives.inverses import INVERSES
from lemmata.numerics.primitives.laws import LAWS

FUNCTIONS = {record.name: record for record in (*ELEMENTARY, *EVERYDAY, *GAMMAS, *LAWS, *INVERSES)}
PRIMITIVES = {name: record for name, record in FUNCTIONS.items() if not record.formula}
