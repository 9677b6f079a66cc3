"""Joins the files of web/ into one page, and writes it as C: the bytes before and after its data.

The modules become one, each after those that it imports. So their top-level names must differ,
which the browser enforces, and an import must not rename.
"""

from __future__ import annotations

import argparse
import base64
import hashlib
import re
from pathlib import Path

IMPORT = re.compile(r'^import \{[\w\s,]*\} from "\./([\w-]+\.js)";\n', re.MULTILINE)


def bundle(module: Path, seen: set[Path]) -> str:
    if module in seen:
        return ""
    seen.add(module)
    text = module.read_text(encoding="utf-8")
    imported = "".join(bundle(module.parent / name, seen) for name in IMPORT.findall(text))
    return imported + re.sub(r"^export ", "", IMPORT.sub("", text), flags=re.MULTILINE)


def page(web: Path) -> str:
    script = bundle(web / "main.js", set())
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    style = (web / "style.css").read_text(encoding="utf-8")
    parts = {"script": script, "digest": digest, "style": style}
    template = (web / "page.html").read_text(encoding="utf-8")
    return re.sub(r"@(script|digest|style)@", lambda found: parts[found[1]], template)


def c_array(name: str, text: str) -> str:
    data = [*text.encode(), 0]
    lines = (",".join(map(str, data[i : i + 24])) for i in range(0, len(data), 24))
    return f"const unsigned char {name}[] = {{\n" + ",\n".join(lines) + "};\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("web", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    head, tail = page(options.web).split("@data@")
    options.output.write_text(c_array("sonde_html_head", head) + c_array("sonde_html_tail", tail))


if __name__ == "__main__":
    main()
