"""The two experiments, and the published table checked against itself."""

from lemmata.theorems.pacman.paper import cite
from lemmata.theorems.sections import Section

section = Section(cite)

WIDTHS = tuple(2**power for power in range(2, 13))
# The means of Table A.1 as printed, one for each width.
TABLE_A1 = {
    "train_ce": ".509, .322, .207, .0911, .0425, .0305, .0343, .0299, .0263, .0305, .0264",
    "error": ".204, .155, .142, .136, .123, .112, .107, .104, .102, .103, .103",
    "risk": ".277, .201, .168, .145, .128, .116, .111, .108, .106, .107, .106",
    "gap": "-.179, -.097, -.0228, .0657, .0944, .0927, .0836, .0839, .0859, .0823, .0858",
}
_TRAIN_CE, _ERROR, _RISK, _GAP = (f"{name} = [{means}]" for name, means in TABLE_A1.items())

section.stated(
    "pacman.table-A.1",
    stated="experiment",
    says="Training loss, both risks and the gap on FashionMNIST, for two hidden ReLU layers of width 4 to 4096, "
    "as means of 20 runs.",
    note="'lemmata reproduce fashion-mlp' runs it. The paper gives no optimiser, step size, epochs, batch size "
    "or split.",
)
section.proved(
    "pacman.table-A.1-hard-below-soft",
    says="In every row the hard risk is below the soft one.",
    let=(_ERROR, _RISK),
    holds="error < risk",
)
section.proved(
    "pacman.table-A.1-sign",
    says="The gap is negative up to width 16 and positive from width 32.",
    let=_GAP,
    holds="max(gap[i] for i in 1..3) < 0 < min(gap[i] for i in 4..11)",
)
section.proved(
    "pacman.table-A.1-consistent",
    says="The gap column agrees with the gap of the other columns to 0.00061, and at width 4 to 0.006.",
    let=(_TRAIN_CE, _RISK, _GAP, "mismatch = abs(-log(1 - risk) - train_ce - gap)"),
    holds="max(mismatch[i] for i in 2..11) <= 0.00061 and mismatch[1] <= 0.006",
    note="At width 4 the risk has a standard deviation of 0.07. Averaging the convex -log(1 - risk) "
    "over such runs accounts for about 0.0047.",
)

section.stated(
    "pacman.fig-1",
    stated="experiment",
    says="1 - exp(-train_ce) beside the training and test errors, for ResNet18 of growing width on CIFAR-100.",
    note="'lemmata reproduce resnet-width' runs it. The paper gives the curves and no numbers.",
)
