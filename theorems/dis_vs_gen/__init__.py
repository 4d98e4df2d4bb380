"""Zheng, Wu, Bao, Cao, Li and Zhu (ICML 2023), on discriminative against generative classifiers. Only the poster was read."""
