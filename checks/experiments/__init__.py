"""The papers' experiments. Each module has `SCALES`, the `OPTIONS` that it takes, and `run(protocol, setting)`."""

NAMES = ("gaussian-mixture", "linear-evaluation", "fashion-mlp", "resnet-width", "wilks")
