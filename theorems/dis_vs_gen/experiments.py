"""The two experiments, as the poster and the authors' code describe them."""

from lemmata.theorems.dis_vs_gen.entries import POSTER, stated

CLAIMS = (
    stated(
        name="disgen.exp-sim",
        source=f"{POSTER}, Figure 1, and the authors' code",
        stated="experiment",
        says="On a mixture of K Gaussians in n dimensions, the samples needed to come within 0.01 of the Bayes error "
        "grow as n for logistic regression and as log n for naive Bayes.",
        note="Not run. The data are not confined to [0, 1]^n and the fit is penalised, not constrained, so the "
        "experiment lies outside the setting of the theorems.",
    ),
    stated(
        name="disgen.exp-deep",
        source=f"{POSTER}, Table 1, and the authors' code",
        stated="experiment",
        says="On features of CIFAR-10 and CIFAR-100 from frozen backbones, naive Bayes nears its limiting error with "
        "fewer samples than logistic regression. After supervised pre-training it also has the lower error on small "
        "samples, and logistic regression on large ones.",
        note="Not run. The cells of the table are lost in the copy that was read, so this follows the poster's prose.",
    ),
)
