"""A bar chart of the single-like rates, as SVG."""

from benchmarks.figures import Figures

OURS, THEIRS = "#2563eb", "#94a3b8"
BARS = [
    ("django-vote", "django-vote, /s", THEIRS),
    ("Stock Django, DRF and one Lua script", "Stock baseline, /s", THEIRS),
    ("Thumbsite, appendfsync always", "On `always`, /s", OURS),
    ("Thumbsite, appendfsync everysec", "Single like, /s", OURS),
    ("A Django view that does nothing", "Empty view, /s", THEIRS),
]
LEFT, WIDTH, ROW = 270, 400, 32


def chart(figures: Figures) -> str:
    rates = [figures.median(name) for _, name, _ in BARS]
    height = ROW * (len(BARS) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {LEFT + WIDTH + 80} {height}"',
        ' font-family="sans-serif" font-size="13" fill="#0f172a">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="16" y="28" font-weight="bold">Single likes a second over HTTP (median)</text>',
    ]
    for row, ((label, _, colour), rate) in enumerate(zip(BARS, rates, strict=True)):
        top, length = ROW * (row + 1.5), round(WIDTH * rate / max(rates))
        parts += [
            f'<text x="{LEFT - 10}" y="{top + 16}" text-anchor="end">{label}</text>',
            f'<rect x="{LEFT}" y="{top}" width="{length}" height="22" fill="{colour}"/>',
            f'<text x="{LEFT + length + 8}" y="{top + 16}">{rate:,.0f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
