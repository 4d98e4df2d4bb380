"""The two experiments, as the poster and the authors' code describe them."""

from typing import NamedTuple

from lemmata.theorems.dis_vs_gen.poster import cite
from lemmata.theorems.sections import Section

section = Section(cite)


class Backbone(NamedTuple):
    C: float
    supervised: bool


# Those of the authors' backbones that transformers can load, with the penalty that their code sets for each.
BACKBONES = {
    "google/vit-base-patch16-224": Backbone(0.1, supervised=True),
    "microsoft/resnet-50": Backbone(0.2, supervised=True),
    "facebook/vit-mae-base": Backbone(5.0, supervised=False),
}
SIZES = (20, 50, 100, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 30_000, 50_000)
SIZES_FOR_100_CLASSES = (300, 500, 1_000, 2_000, 5_000, 10_000, 20_000, 50_000)

section.stated(
    "disgen.exp-sim",
    at="Figure 1, and the authors' code",
    stated="experiment",
    says="On a mixture of K Gaussians in n dimensions, the samples needed to come within 0.01 of the Bayes error "
    "are O(n) for logistic regression and O(log n) for naive Bayes.",
    note="'lemmata reproduce gaussian-mixture' runs it. The data are not confined to [0, 1]^n and the fit is "
    "penalised, not constrained, so the experiment lies outside the setting of the theorems.",
)

section.stated(
    "disgen.exp-deep",
    at="Table 1, and the authors' code",
    stated="experiment",
    says="On features of CIFAR-10 and CIFAR-100 from frozen backbones, naive Bayes nears its limiting error with "
    "fewer samples than logistic regression. After supervised pre-training it also has the lower error on small "
    "samples, and logistic regression on large ones.",
    note="'lemmata reproduce linear-evaluation' runs it. The cells of the table are lost in the copy that was "
    "read, so this follows the poster's prose.",
)
