"""The part of the Python export that looks for words and items. It spells table/tokens.py in the standard library."""

from ruleproof.table.tokens import BLANKS, IDEOGRAPH_RANGES, SELECTOR_RANGE

CONTAINS = f"""    def contains(name, layout, sought):
        import ast, json, re, unicodedata

        def caseless(text):
            return unicodedata.normalize("NFC", unicodedata.normalize("NFC", text).replace("\\u0130", "i").casefold())

        def spaced(letter):
            # Each ideograph is a word of its own.
            if any(first <= ord(letter) <= last for first, last in {IDEOGRAPH_RANGES}):
                return " " + letter + " "
            kind, is_selector = unicodedata.category(letter), {SELECTOR_RANGE[0]} <= ord(letter) <= {SELECTOR_RANGE[1]}
            return letter if (kind[0] in "LN" or kind in ("Mn", "Mc") or letter == "_") and not is_selector else " "

        def array_in(text):
            for parse in (json.loads, ast.literal_eval) if text[0] + text[-1] == "[]" else ():
                try:
                    if isinstance(array := parse(text), list):
                        return array
                except (ValueError, TypeError, SyntaxError):
                    pass

        given = cell(name).tolist() if hasattr(cell(name), "tolist") else cell(name)
        if word(name) is None:
            return False
        if layout == "words":
            words = "".join(map(spaced, caseless(word(name)))).split()
            return any(words[at : at + len(sought)] == sought for at in range(len(words)))
        items = given if isinstance(given, list | tuple | set | frozenset) else array_in(word(name))
        if items is None:
            items = [word(name)] if layout == "array" else word(name).split(layout)
        items = [item if isinstance(item, str) else json.dumps(item, ensure_ascii=False, default=str)
                 for item in items if item is not None]
        return any([caseless(re.sub({f"[{BLANKS}]+"!r}, " ", item).strip(" "))] == sought for item in items)
"""
