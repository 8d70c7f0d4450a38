"""The part of the Python export that looks for words and items. It spells table/tokens.py in the standard library."""

from ruleproof.table.tokens import (
    BARE_ITEMS,
    BLANKS,
    DECIMAL,
    IDEOGRAPH_RANGES,
    ITEM,
    NULLS,
    NUMBERS,
    QUOTED_ITEMS,
    SELECTOR_RANGE,
)

CONTAINS = f"""    def contains(name, layout, sought):
        import json, re, unicodedata

        def caseless(text):
            return unicodedata.normalize("NFC", unicodedata.normalize("NFC", text).replace("\\u0130", "i").casefold())

        def spaced(letter):
            # Each ideograph is a word of its own.
            if any(first <= ord(letter) <= last for first, last in {IDEOGRAPH_RANGES}):
                return " " + letter + " "
            kind, is_selector = unicodedata.category(letter), {SELECTOR_RANGE[0]} <= ord(letter) <= {SELECTOR_RANGE[1]}
            return letter if (kind[0] in "LN" or kind in ("Mn", "Mc") or letter == "_") and not is_selector else " "

        def listed(inner):
            for _, quoted, bare in re.findall({ITEM!r}, inner):
                for part in bare.split() if re.fullmatch({NUMBERS!r}, bare) else [bare.strip()]:
                    if not part:
                        yield re.sub(r"\\\\(.)", r"\\1", quoted)
                    elif part not in {NULLS!r}:
                        yield float(part) if re.fullmatch({DECIMAL!r}, part) else part

        def items_in(text):
            try:
                if text.startswith("["):
                    return json.loads(text)
            except ValueError:
                pass
            if re.fullmatch({QUOTED_ITEMS!r}, text):
                return listed(text[1:-1])
            if layout == "array":
                return listed(text[1:-1]) if re.fullmatch({BARE_ITEMS!r}, text) else [text]
            return text.split(layout)

        def spelled(item):
            if hasattr(item, "item"):  # of NumPy, whose float32 stands for its shortest decimal
                item = float(str(item)) if isinstance(item.item(), float) else item.item()
            item = int(item) if isinstance(item, float) and item.is_integer() else item
            text = item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, default=str)
            return caseless(re.sub({f"[{BLANKS}]+"!r}, " ", text).strip(" "))

        if word(name) is None:
            return False
        if layout == "words":
            words = "".join(map(spaced, caseless(word(name)))).split()
            return any(words[at : at + len(sought)] == sought for at in range(len(words)))
        is_stored = isinstance(cell(name), list | set | frozenset) or getattr(cell(name), "ndim", 0)
        items = cell(name) if is_stored else items_in(word(name))
        return any([spelled(item)] == sought for item in items if item is not None and item == item)
"""
