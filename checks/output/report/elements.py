"""LaTeX as one MathML element, in the part of MathML that every browser draws."""

from __future__ import annotations

import html
import re
import unicodedata
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element, tostring

from latex2mathml.converter import convert_to_element
from markupsafe import Markup
from pylatexenc.latex2text import LatexNodes2Text

# The converter leaves these as they are after \big.
_FENCES = {"\\lvert": "|", "\\rvert": "|", "\\lVert": "‖", "\\rVert": "‖", "\\{": "{", "\\}": "}"}
_FENCES |= {"\\lfloor": "⌊", "\\rfloor": "⌋", "\\lceil": "⌈", "\\rceil": "⌉", "\\langle": "⟨", "\\rangle": "⟩"}
_FENCES |= {"\\|": "‖"}
_OPENING, _CLOSING = frozenset("([{⌊⌈⟨"), frozenset(")]}⌋⌉⟩|‖!")
# It takes \sim and \colon for letters, which get no space.
_SIGNS = {"~": "∼", ":": ":"}
_WITH_LIMITS = frozenset({"∑", "∏", "⋀", "⋁", "max", "min", "inf", "sup", "argmax", "argmin", "root"})
_LIMITS = {"msub": "munder", "msubsup": "munderover"}
_THIN = "0.17em"
# An author's formula may neither link nor paint, nor reach over its neighbours.
_SAFE_ATTRIBUTES = {"accent", "accentunder", "columnalign", "displaystyle", "fence", "form", "largeop", "lspace"}
_SAFE_ATTRIBUTES |= {"mathvariant", "movablelimits", "rspace", "scriptlevel", "stretchy", "symmetric"}
_LENGTHS = ("linethickness", "maxsize", "minsize", "width")
# Chromium has no mathvariant but "normal". These start the names of the letters in Unicode.
_ALPHABETS = {"bold": "BOLD", "bold-italic": "BOLD ITALIC", "double-struck": "DOUBLE-STRUCK", "script": "SCRIPT"}


@lru_cache(maxsize=1024)
def math_element(latex: str, large: bool) -> Markup:
    """Of the LaTeX of our printer."""
    latex = re.sub(r"\\text\{(\{(?:[^{}]|\{[^{}]*\})*\}(?:U\+([0-9A-F]+)\{\]\})?)\}", _letter, latex)
    # A part that starts with a sign goes on from the part before it.
    return _serialised(_converted(latex), large, is_infix=latex.startswith(("+ ", "- ", "= ", "< ", "> ")))


@lru_cache(maxsize=1024)
def untrusted_element(latex: str, follows_an_operand: bool) -> Markup | None:
    """Of an author's LaTeX. None if the converter fails on it, or does not know one of its commands."""
    try:
        root = _converted(latex)
    except Exception:
        return None
    if not len(root[0]) or any(re.search(r"\\.", element.text or "") for element in root.iter()):
        return None
    for element in root.iter():
        element.attrib = {name: value for name, value in element.attrib.items() if _is_safe(name, value)}
        if element.text and (alphabet := _ALPHABETS.get(element.get("mathvariant", ""))):
            element.text = "".join(_in_alphabet(letter, alphabet) for letter in element.text)
    for element in list(root.iter()):
        if element.tag in ("msub", "msup", "msubsup") and len(element) and element[0].get("minsize"):
            # Chromium gives a bracket with a script its size only in a row that has something else.
            bracket, element[0] = element[0], Element("mrow")
            element[0].extend([bracket, Element("mi")])
    first = root[0][0]
    return _serialised(root, True, is_infix=first.tag == "mo" and (follows_an_operand or first.text != "−"))


def _is_safe(name: str, value: str) -> bool:
    return name in _SAFE_ATTRIBUTES or (name in _LENGTHS and bool(re.fullmatch(r"0|-?[0-3](\.\d+)?em", value)))


def _in_alphabet(letter: str, alphabet: str) -> str:
    name = re.sub("^(LATIN|GREEK) | LETTER", "", unicodedata.name(letter, ""))
    # The oldest, such as ℝ, have no first word.
    for full_name in (f"MATHEMATICAL {alphabet} {name}", f"{alphabet} {name}"):
        with suppress(KeyError):
            return unicodedata.lookup(full_name)
    return letter


def _converted(latex: str) -> Element:
    latex = re.sub(r"\\operatorname\*\{(\w+)(?:\\,(\w+))?\}", r"\\mathrm{\1\2}", latex)
    latex = latex.replace("\\operatorname", "\\mathrm").replace("\\,\\|\\,", "\\parallel ").replace("\\mathbf{1}", "𝟏")
    root = convert_to_element(latex)
    for element in root.iter():
        # The converter writes entities into its text. Once they are characters, the serialiser escapes all of it.
        element.text = element.text and html.unescape(_FENCES.get(element.text, element.text))
    for element in reversed(list(root.iter())):
        _mend(element)
    return root


def _serialised(root: Element, large: bool, is_infix: bool) -> Markup:
    if is_infix:
        root[0][0].set("form", "infix")
    root.attrib = {"displaystyle": "true"} if large else {}
    return Markup(tostring(root, encoding="unicode", method="html"))


def _letter(spelt: re.Match[str]) -> str:
    """The printer spells a letter such as é or 数 for pdflatex. A browser has the letter itself."""
    return chr(int(spelt[2], 16)) if spelt[2] else LatexNodes2Text().latex_to_text(spelt[1])


def _mend(element: Element) -> None:
    text, parts = element.text or "", list(element)
    if element.tag == "mrow" and len(parts) > 1 and all(part.get("mathvariant") == "normal" for part in parts):
        # An upright word comes letter by letter, and could then be neither searched nor read aloud.
        element.clear()
        element.tag, element.text = "mi", "".join(part.text or "" for part in parts)
    elif element.tag == "mo" and text.isalpha():
        element.tag, element.attrib = "mi", {}
    elif element.tag == "mo" and (text == "/" or text in _OPENING or text in _CLOSING):
        is_sized = "minsize" in element.attrib or element.get("stretchy") == "true"
        element.attrib |= {"lspace": "0", "rspace": "0", "stretchy": str(is_sized).lower(), "symmetric": "true"}
    elif element.tag == "mi" and text in _SIGNS:
        element.tag, element.text = "mo", _SIGNS[text]
    elif element.tag == "mi" and len(text) == 1 and "Α" <= text <= "Ω":
        element.set("mathvariant", "normal")
    elif element.tag in _LIMITS and parts[0].text in _WITH_LIMITS:
        element.tag, parts[0].tag = _LIMITS[element.tag], "mo"
        parts[0].attrib = {"movablelimits": "true", "lspace": _THIN, "rspace": _THIN}
    elif element.tag == "mrow":
        element[:] = _spaced(parts)


def _spaced(parts: list[Element]) -> list[Element]:
    """As TeX would: a minus after a sign is a prefix, and a word stands off from the letters beside it."""
    spaced = parts[:1]
    for before, part in pairwise(parts):
        ends_operand = before.tag != "mspace" and (before.tag != "mo" or before.text in _CLOSING)
        if part.text == "−" and before.tag == "mo" and not ends_operand:
            part.attrib |= {"form": "prefix", "lspace": "0", "rspace": "0"}
        if ends_operand and part.tag not in ("mo", "mspace") and (_is_word(before) or _is_word(part)):
            spaced.append(Element("mspace", width=_THIN))
        spaced.append(part)
    return spaced


def _is_word(element: Element) -> bool:
    base = element[0] if element.tag in ("msub", "msup", "msubsup") else element
    return base.tag == "mi" and len(base.text or "") > 1
