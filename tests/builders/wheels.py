"""Tiny wheels, and indexes of them laid out as pip expects."""

import hashlib
import zipfile


def write_wheel(folder, name, version, code="", requires=(), module=None):
    """The path of a wheel that holds one module."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}-{version}-py3-none-any.whl"
    info = f"{name}-{version}.dist-info"
    needs = "".join(f"Requires-Dist: {other}\n" for other in requires)
    with zipfile.ZipFile(path, "w") as wheel:
        wheel.writestr(module or f"{name}.py", code)
        wheel.writestr(
            f"{info}/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n{needs}"
        )
        wheel.writestr(f"{info}/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n")
        wheel.writestr(f"{info}/RECORD", "")
    return path


def publish(index, name, version, **contents):
    """The path of a wheel that is now the only release of its name in this index."""
    path = write_wheel(index / name, name, version, **contents)
    digest = hashlib.sha256(path.read_bytes()).hexdigest()
    (index / name / "index.html").write_text(f'<a href="{path.name}#sha256={digest}">{name}</a>', "utf-8")
    return path
