"""Which device torch code runs on. torch is optional, and slow to import, so it is loaded only when needed."""

from importlib.util import find_spec

from lemmata.numerics.errors import InputError, shorten, suggestion

DEVICES = ("auto", "cpu", "cuda")
INSTALL_TORCH = "install it with pip install torch"


def has_torch() -> bool:
    return find_spec("torch") is not None


def resolve_device(name: str) -> str:
    """Give "cpu" or "cuda". Only "auto" may choose: a device that was asked for and is missing is an InputError."""
    if name not in DEVICES:
        raise InputError(f"the device is auto, cpu or cuda, not '{shorten(str(name))}'{suggestion(str(name), DEVICES)}")
    if name == "cpu":
        return name
    obstacle = _obstacle_to_cuda()
    if obstacle and name == "cuda":
        raise InputError(f"the device cuda is not available: {obstacle}")
    return "cpu" if obstacle else "cuda"


def _obstacle_to_cuda() -> str | None:
    if not has_torch():
        return f"torch is not installed; {INSTALL_TORCH}"
    import torch

    if torch.cuda.is_available():
        return None
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} was built without CUDA"
    return f"torch {torch.__version__} finds no GPU"
