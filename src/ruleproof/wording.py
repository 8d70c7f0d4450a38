"""Numbers as they appear in messages."""


def percent(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 or not share else f"{100 * share:.2g}%"


def figure(number: float) -> str:
    return f"{number:,}" if isinstance(number, int) else f"{number:,.6g}"


def plural(noun: str) -> str:
    if noun == "leaf":
        return "leaves"
    return noun[:-1] + "ies" if noun.endswith("y") else noun + "s"


def counted(count: float, noun: str) -> str:
    return f"{figure(count)} {noun if count == 1 else plural(noun)}"


def errors_text(errors: float, *, weighted: bool) -> str:
    """Weights and costs are no count of rows."""
    return counted(errors, "weighted error" if weighted else "error")


def rate(share: float) -> str:
    """Like `percent`, but never rounded up to 100%."""
    if share == 1:
        return "100%"
    places = 1
    while float(text := f"{100 * share:.{places}f}") == 100:
        places += 1
    return f"{text}%" if places > 1 else percent(share)
