"""A script that runs pip so that downloads outlive it: `resuming_pip.py PIP_WHEEL FOLDER ARGUMENTS...`.

pip resumes a download that breaks while it runs, but throws everything away when it gives up or is stopped, and
PyTorch alone can be 2 GB. Here each wheel grows as `FOLDER/<name>.part`, and the next run goes on from its end.
Proxies, certificates, passwords and hashes remain pip's business. This uses pip's internals, so the zip pins its
version. Blender never imports this file.
"""

import sys
import zipfile
from pathlib import Path
from typing import Any


def _keep_wheels_in(folder: Path) -> None:
    from pip._internal.network.download import Downloader, _FileDownload, _get_http_response_size

    download_afresh = Downloader.__call__

    def download(downloader: Any, link: Any, location: str) -> tuple[str, str]:
        """The file's path and content type."""
        if not link.is_wheel:
            return download_afresh(downloader, link, location)
        partial = folder / f"{link.filename}.part"
        response = downloader._http_get(link)
        size = _get_http_response_size(response)
        with partial.open("ab") as file:
            transfer = _FileDownload(link, file, size, bytes_received=file.tell())
            if size and 0 < transfer.bytes_received <= size:
                response.close()
            else:
                transfer.reset_file()
                downloader._process_response(transfer, response)
            if transfer.is_incomplete():
                downloader._attempt_resumes_or_redownloads(transfer, response)
        if not zipfile.is_zipfile(partial):
            partial.unlink()
            sys.exit(f"The server sent something else in place of {link.filename}.")
        return str(partial.replace(folder / link.filename)), response.headers.get("Content-Type", "")

    Downloader.__call__ = download


def main() -> None:
    pip_wheel, folder, *arguments = sys.argv[1:]
    sys.path.insert(0, pip_wheel)
    _keep_wheels_in(Path(folder))

    from pip._internal.cli.main import main as run_pip

    sys.exit(run_pip(arguments))


if __name__ == "__main__":
    main()
