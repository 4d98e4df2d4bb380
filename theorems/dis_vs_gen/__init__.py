"""Zheng, Wu, Bao, Cao, Li and Zhu (ICML 2023), on discriminative and generative classifiers, from the poster alone."""
