"""The data of the experiments: images, features from frozen backbones, and a mixture of Gaussians."""
