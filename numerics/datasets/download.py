"""Downloads that are kept only if their checksum is the published one."""

from pathlib import Path

from lemmata.numerics.errors import InputError, shorten

_SILENCE_SECONDS = 60


def fetch(url: str, sha256: str, path: Path) -> None:
    import pooch

    downloader = pooch.HTTPDownloader(timeout=_SILENCE_SECONDS, chunk_size=2**20)
    try:
        pooch.retrieve(url, f"sha256:{sha256}", path.name, path.parent, downloader=downloader)
    except OSError as error:  # The errors of requests are among these.
        raise InputError(
            f"{url} could not be downloaded to {path.parent}: {shorten(str(error), 200)}; "
            "get it in another way, and name its folder with --data"
        ) from None
    except ValueError:
        raise InputError(f"{url} does not have the SHA-256 checksum {sha256}, so it was not kept") from None
